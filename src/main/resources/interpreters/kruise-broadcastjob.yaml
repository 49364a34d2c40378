# OpenKruise's BroadcastJob.
apiVersion: config.karmada.io/v1alpha1
kind: ResourceInterpreterCustomization
metadata:
  name: kruise-broadcastjob
spec:
  target:
    apiVersion: apps.kruise.io/v1alpha1
    kind: BroadcastJob
  customizations:
    replicaResource:
      luaScript: |
        local kube = require("kube")

        -- Only a fixed parallelism can be shared out. Otherwise every chosen cluster gets a whole copy.
        function GetReplicas(template)
          local spec = template.spec or {}
          if type(spec.parallelism) ~= "number" then return 0, nil end
          return spec.parallelism, spec.template and kube.accuratePodRequirements(spec.template)
        end
    replicaRevision:
      luaScript: |
        function ReviseReplica(template, replicas)
          if template.spec and type(template.spec.parallelism) == "number" then template.spec.parallelism = replicas end
          return template
        end
    retention:
      luaScript: |
        -- The member's controller labels the pod template, which cannot change afterwards.
        function Retain(desired, observed)
          local ours, theirs = (desired.spec or {}).template, (observed.spec or {}).template
          if ours and theirs and theirs.metadata and theirs.metadata.labels then
            ours.metadata = ours.metadata or {}
            ours.metadata.labels = theirs.metadata.labels
          end
          return desired
        end
    statusReflection:
      luaScript: |
        function ReflectStatus(copy)
          return copy.status or {}
        end
    statusAggregation:
      luaScript: |
        local RANK = {failed = 4, running = 3, paused = 2, completed = 1}

        function AggregateStatus(template, items)
          local status = {active = 0, succeeded = 0, failed = 0, desired = 0}
          local worst, finished
          for _, item in ipairs(items or {}) do
            local reported = item.status or {}
            for _, field in ipairs({"active", "succeeded", "failed", "desired"}) do
              status[field] = status[field] + (reported[field] or 0)
            end
            local phase = RANK[reported.phase or ""] and reported.phase or "running"
            if worst == nil or RANK[phase] > RANK[status.phase] then worst, status.phase = reported, phase end
            if reported.startTime and (status.startTime == nil or reported.startTime < status.startTime) then
              status.startTime = reported.startTime
            end
            if (reported.completionTime or "") > (finished or "") then finished = reported.completionTime end
          end
          status.conditions = worst and worst.conditions
          if status.phase == "completed" then status.completionTime = finished end
          template.status = status
          return template
        end
    healthInterpretation:
      luaScript: |
        function InterpretHealth(copy)
          local phase = (copy.status or {}).phase
          return phase == "running" or phase == "paused" or phase == "completed"
        end
    dependencyInterpretation:
      luaScript: |
        local kube = require("kube")

        function GetDependencies(template)
          local pod = (template.spec or {}).template
          return pod and kube.getPodDependencies(pod, template.metadata.namespace) or {}
        end
