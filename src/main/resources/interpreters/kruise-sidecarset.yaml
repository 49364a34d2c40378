# OpenKruise's SidecarSet.
apiVersion: config.karmada.io/v1alpha1
kind: ResourceInterpreterCustomization
metadata:
  name: kruise-sidecarset
spec:
  target:
    apiVersion: apps.kruise.io/v1alpha1
    kind: SidecarSet
  customizations:
    replicaResource:
      luaScript: |
        -- It has no pods of its own, so every chosen cluster gets a whole copy.
        function GetReplicas(template)
          return 0, nil
        end
    retention:
      luaScript: |
        -- The member's webhook computes these, and would undo any value from the template.
        function Retain(desired, observed)
          for key, value in pairs(observed.metadata.annotations or {}) do
            if key:find("^kruise%.io/sidecarset%-hash") then
              desired.metadata.annotations = desired.metadata.annotations or {}
              desired.metadata.annotations[key] = value
            end
          end
          return desired
        end
    statusReflection:
      luaScript: |
        function ReflectStatus(copy)
          local status = copy.status or {}
          status.generation = copy.metadata.generation
          status.resourceTemplateGeneration =
            tonumber((copy.metadata.annotations or {})["resourcetemplate.karmada.io/generation"] or "")
          return status
        end
    statusAggregation:
      luaScript: |
        local COUNTERS = {"matchedPods", "readyPods", "updatedPods", "updatedReadyPods"}

        function AggregateStatus(template, items)
          local status = {matchedPods = 0, readyPods = 0, updatedPods = 0}
          local generation = template.metadata.generation or 0
          local current = true
          for _, item in ipairs(items or {}) do
            local reported = item.status or {}
            current = current and (reported.observedGeneration or -1) >= (reported.generation or 0)
              and (reported.resourceTemplateGeneration or 0) >= generation
            for _, field in ipairs(COUNTERS) do
              if reported[field] then status[field] = (status[field] or 0) + reported[field] end
            end
          end
          status.observedGeneration = current and generation or (template.status or {}).observedGeneration
          template.status = status
          return template
        end
    healthInterpretation:
      luaScript: |
        function InterpretHealth(copy)
          local status = copy.status or {}
          return status.observedGeneration == copy.metadata.generation and (status.readyPods or 0) >= (status.matchedPods or 0)
        end
    dependencyInterpretation:
      luaScript: |
        local kube = require("kube")

        -- Its references are resolved in each pod's namespace, which is known only if the set is confined to one.
        function GetDependencies(template)
          local spec = template.spec or {}
          local namespace = spec.namespace or ((spec.namespaceSelector or {}).matchLabels or {})["kubernetes.io/metadata.name"]
          if namespace == nil or namespace == "" then return {} end
          return kube.getPodDependencies({spec = spec}, namespace)
        end
