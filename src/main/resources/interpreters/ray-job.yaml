# KubeRay's RayJob.
apiVersion: config.karmada.io/v1alpha1
kind: ResourceInterpreterCustomization
metadata:
  name: ray-job
spec:
  target:
    apiVersion: ray.io/v1
    kind: RayJob
  customizations:
    componentResource:
      luaScript: |
        local kube = require("kube")

        local function component(name, replicas, pod)
          return {name = name, replicas = replicas, replicaRequirements = pod and kube.accuratePodRequirements(pod)}
        end

        local function components(cluster)
          if cluster == nil then return nil end
          local found = {component("ray-head", 1, (cluster.headGroupSpec or {}).template)}
          for _, group in ipairs(cluster.workerGroupSpecs or {}) do
            local replicas = group.suspend and 0 or math.max(group.replicas or 0, group.minReplicas or 0)
            table.insert(found, component(group.groupName, replicas * (group.numOfHosts or 1), group.template))
          end
          return found
        end

        -- A job for an existing cluster has none.
        function GetComponents(template)
          return components((template.spec or {}).rayClusterSpec)
        end
    statusAggregation:
      luaScript: |
        local function rank(status)
          local stage = status.jobDeploymentStatus
          if stage == "Failed" or stage == "ValidationFailed" or status.jobStatus == "FAILED" then return 4 end
          return stage == "Complete" and 1 or stage == "Running" and 2 or 3
        end

        -- The member that is furthest from success speaks for all, and success waits for every member's report.
        function AggregateStatus(template, items)
          local worst, silent
          for _, item in ipairs(items or {}) do
            if next(item.status or {}) == nil then
              silent = true
            elseif worst == nil or rank(item.status) > rank(worst) then
              worst = item.status
            end
          end
          if worst then worst.observedGeneration = nil end
          if worst and not (silent and rank(worst) == 1) then template.status = worst end
          return template
        end
    healthInterpretation:
      luaScript: |
        function InterpretHealth(copy)
          local status = copy.status or {}
          local stage = status.jobDeploymentStatus
          return status.jobStatus ~= "FAILED" and (stage == "Running" or stage == "Complete" or stage == "Suspended")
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
          local spec = template.spec or {}
          return dependencies(spec.rayClusterSpec or {}, {spec.submitterPodTemplate}, template.metadata.namespace)
        end
