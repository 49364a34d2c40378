# KubeRay's RayService. Its replicas are its workers; each chosen cluster runs a head.
apiVersion: config.karmada.io/v1alpha1
kind: ResourceInterpreterCustomization
metadata:
  name: ray-service
spec:
  target:
    apiVersion: ray.io/v1
    kind: RayService
  customizations:
    replicaResource:
      luaScript: |
        local kube = require("kube")

        function GetReplicas(template)
          local total, largest = 0, nil
          for _, group in ipairs(((template.spec or {}).rayClusterConfig or {}).workerGroupSpecs or {}) do
            total = total + (group.replicas or 0)
            if (group.replicas or 0) > (largest and largest.replicas or 0) then largest = group end
          end
          return total, largest and largest.template and kube.accuratePodRequirements(largest.template)
        end
    replicaRevision:
      luaScript: |
        -- Scales the groups in proportion. Rounding the running total loses no worker.
        function ReviseReplica(template, replicas)
          local groups = ((template.spec or {}).rayClusterConfig or {}).workerGroupSpecs or {}
          local total = 0
          for _, group in ipairs(groups) do total = total + (group.replicas or 0) end
          if total == 0 or total == replicas then return template end
          local passed, given = 0, 0
          for _, group in ipairs(groups) do
            if group.replicas then
              passed = passed + group.replicas
              group.replicas = math.ceil(passed * replicas / total) - given
              given = given + group.replicas
              group.minReplicas = group.minReplicas and math.min(group.minReplicas, group.replicas)
            end
          end
          return template
        end
    statusAggregation:
      luaScript: |
        local function serving(status)
          for _, condition in ipairs(status.conditions or {}) do
            if condition.type == "Ready" then return condition.status == "True" end
          end
          return status.serviceStatus == "Running"
        end

        -- A member that is not serving speaks for all, but endpoints add up.
        function AggregateStatus(template, items)
          local worst
          local endpoints = 0
          for _, item in ipairs(items or {}) do
            local reported = item.status or {}
            endpoints = endpoints + (reported.numServeEndpoints or 0)
            if worst == nil or (serving(worst) and not serving(reported)) then worst = reported end
          end
          template.status = worst or {}
          template.status.numServeEndpoints, template.status.observedGeneration = endpoints, nil
          return template
        end
    healthInterpretation:
      luaScript: |
        local function serving(status)
          for _, condition in ipairs(status.conditions or {}) do
            if condition.type == "Ready" then return condition.status == "True" end
          end
          return status.serviceStatus == "Running"
        end

        function InterpretHealth(copy)
          return serving(copy.status or {})
        end
    dependencyInterpretation:
      luaScript: |
        local kube = require("kube")

        local function dependencies(cluster, pods, namespace)
          pods[#pods + 1] = (cluster.headGroupSpec or {}).template
          for _, group in ipairs(cluster.workerGroupSpecs or {}) do pods[#pods + 1] = group.template end
          -- The head receives these as environment variables.
          for _, field in ipairs({"redisUsername", "redisPassword"}) do
            local variable = (cluster.gcsFaultToleranceOptions or {})[field]
            pods[#pods + 1] = variable and {spec = {containers = {{env = {variable}}}}}
          end
          local found = {}
          for _, pod in ipairs(pods) do
            for _, each in ipairs(kube.getPodDependencies(pod, namespace)) do table.insert(found, each) end
          end
          return found
        end

        function GetDependencies(template)
          return dependencies((template.spec or {}).rayClusterConfig or {}, {}, template.metadata.namespace)
        end
