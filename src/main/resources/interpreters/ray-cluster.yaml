# KubeRay's RayCluster.
apiVersion: config.karmada.io/v1alpha1
kind: ResourceInterpreterCustomization
metadata:
  name: ray-cluster
spec:
  target:
    apiVersion: ray.io/v1
    kind: RayCluster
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

        function GetComponents(template)
          return components(template.spec)
        end
    statusAggregation:
      luaScript: |
        local RANK = {failed = 4, suspended = 2, ready = 1}

        -- The least ready member gives the state and the conditions.
        function AggregateStatus(template, items)
          local status = {}
          local worst
          for _, item in ipairs(items or {}) do
            local reported = item.status or {}
            for _, field in ipairs({"desiredWorkerReplicas", "readyWorkerReplicas", "availableWorkerReplicas",
                                    "minWorkerReplicas", "maxWorkerReplicas"}) do
              -- An unlimited maximum is the largest 32-bit number already.
              if reported[field] then status[field] = math.min((status[field] or 0) + reported[field], 2147483647) end
            end
            for _, field in ipairs({"desiredCPU", "desiredMemory", "desiredGPU", "desiredTPU"}) do
              if reported[field] then status[field] = require("kube").resourceAdd(status[field], tostring(reported[field])) end
            end
            if worst == nil or (RANK[reported.state or ""] or 3) > (RANK[worst.state or ""] or 3) then worst = reported end
          end
          for _, field in ipairs({"state", "reason", "conditions", "head", "endpoints"}) do
            status[field] = (worst or {})[field]
          end
          template.status = status
          return template
        end
    healthInterpretation:
      luaScript: |
        function InterpretHealth(copy)
          local status = copy.status or {}
          local held = {}
          for _, condition in ipairs(status.conditions or {}) do held[condition.type] = condition.status == "True" end
          if held.ReplicaFailure then return false end
          if (copy.spec or {}).suspend then return held.RayClusterSuspended or status.state == "suspended" end
          -- Releases before 1.3 have only the state.
          if held.HeadPodReady == nil then return status.state == "ready" end
          return held.HeadPodReady and held.RayClusterProvisioned == true
        end
