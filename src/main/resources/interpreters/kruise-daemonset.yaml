# OpenKruise's Advanced DaemonSet.
apiVersion: config.karmada.io/v1alpha1
kind: ResourceInterpreterCustomization
metadata:
  name: kruise-daemonset
spec:
  target:
    apiVersion: apps.kruise.io/v1alpha1
    kind: DaemonSet
  customizations:
    statusReflection:
      luaScript: |
        function ReflectStatus(copy)
          local status = copy.status or {}
          status.conditions = nil
          status.generation = copy.metadata.generation
          status.resourceTemplateGeneration =
            tonumber((copy.metadata.annotations or {})["resourcetemplate.karmada.io/generation"] or "")
          return status
        end
    statusAggregation:
      luaScript: |
        local COUNTERS = {"currentNumberScheduled", "desiredNumberScheduled", "updatedNumberScheduled", "numberReady",
                          "numberAvailable", "numberUnavailable", "numberMisscheduled"}

        function AggregateStatus(template, items)
          local status = {currentNumberScheduled = 0, desiredNumberScheduled = 0, updatedNumberScheduled = 0,
                          numberReady = 0, numberMisscheduled = 0}
          -- Older releases require it.
          if template.apiVersion == "apps.kruise.io/v1alpha1" then status.daemonSetHash = "" end
          local generation = template.metadata.generation or 0
          local current = true
          for _, item in ipairs(items or {}) do
            local reported = item.status or {}
            current = current and (reported.observedGeneration or -1) >= (reported.generation or 0)
              and (reported.resourceTemplateGeneration or 0) >= generation
            for _, field in ipairs(COUNTERS) do
              if reported[field] then status[field] = (status[field] or 0) + reported[field] end
            end
            status.daemonSetHash = reported.daemonSetHash or status.daemonSetHash
          end
          status.observedGeneration = current and generation or (template.status or {}).observedGeneration
          template.status = status
          return template
        end
    healthInterpretation:
      luaScript: |
        function InterpretHealth(copy)
          local status = copy.status or {}
          local desired = status.desiredNumberScheduled or 0
          local partition = (((copy.spec or {}).updateStrategy or {}).rollingUpdate or {}).partition or 0
          if type(partition) == "string" then
            partition = math.ceil(desired * (tonumber(partition:match("^(%d+)%%$")) or 0) / 100)
          end
          return status.observedGeneration == copy.metadata.generation
            and (status.updatedNumberScheduled or 0) >= desired - partition
            and (status.numberAvailable or 0) >= desired
        end
    dependencyInterpretation:
      luaScript: |
        local kube = require("kube")

        function GetDependencies(template)
          local pod = (template.spec or {}).template
          return pod and kube.getPodDependencies(pod, template.metadata.namespace) or {}
        end
