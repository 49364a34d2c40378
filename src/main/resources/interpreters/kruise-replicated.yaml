# OpenKruise's CloneSet, StatefulSet and UnitedDeployment.
apiVersion: config.karmada.io/v1alpha1
kind: ResourceInterpreterCustomization
metadata:
  name: kruise-replicated
spec:
  target:
    apiVersion: apps.kruise.io/v1alpha1
    kind: CloneSet
  customizations:
    replicaResource:
      luaScript: |
        local kube = require("kube")

        function GetReplicas(template)
          local spec = template.spec or {}
          local workload = spec
          if template.kind == "UnitedDeployment" then
            -- Without a total, the subsets fix their own counts and there is nothing to share out.
            if spec.replicas == nil then return 0, nil end
            local _, subset = next(spec.template or {})
            workload = subset and subset.spec or {}
          end
          return spec.replicas or 1, workload.template and kube.accuratePodRequirements(workload.template)
        end
    replicaRevision:
      luaScript: |
        function ReviseReplica(template, replicas)
          if template.spec and (template.spec.replicas or template.kind ~= "UnitedDeployment") then
            template.spec.replicas = replicas
          end
          return template
        end
    statusReflection:
      luaScript: |
        function ReflectStatus(copy)
          local status = copy.status or {}
          status.conditions, status.subsetStatuses = nil, nil
          status.generation = copy.metadata.generation
          status.resourceTemplateGeneration =
            tonumber((copy.metadata.annotations or {})["resourcetemplate.karmada.io/generation"] or "")
          return status
        end
    statusAggregation:
      luaScript: |
        local COUNTERS = {"replicas", "readyReplicas", "availableReplicas", "currentReplicas", "updatedReplicas",
                          "updatedReadyReplicas", "updatedAvailableReplicas", "expectedUpdatedReplicas"}
        -- What each kind's schema insists on, beside replicas and updatedReplicas.
        local REQUIRED = {
          CloneSet = {readyReplicas = 0, availableReplicas = 0, updatedReadyReplicas = 0},
          StatefulSet = {readyReplicas = 0, availableReplicas = 0, currentReplicas = 0},
          UnitedDeployment = {currentRevision = ""},
        }

        function AggregateStatus(template, items)
          local status = REQUIRED[template.kind]
          status.replicas, status.updatedReplicas = 0, 0
          local generation = template.metadata.generation or 0
          local current = true
          for _, item in ipairs(items or {}) do
            local reported = item.status or {}
            current = current and (reported.observedGeneration or -1) >= (reported.generation or 0)
              and (reported.resourceTemplateGeneration or 0) >= generation
            for _, field in ipairs(COUNTERS) do
              if reported[field] then status[field] = (status[field] or 0) + reported[field] end
            end
            for _, field in ipairs({"labelSelector", "currentRevision", "updateRevision"}) do
              status[field] = reported[field] or status[field]
            end
          end
          status.observedGeneration = current and generation or (template.status or {}).observedGeneration
          template.status = status
          return template
        end
    healthInterpretation:
      luaScript: |
        -- How many pods the update strategy leaves on the old revision on purpose.
        local function heldBack(strategy)
          local held = (strategy.rollingUpdate or {}).partition or 0
          for _, partition in pairs((strategy.manualUpdate or {}).partitions or {}) do held = held + partition end
          return held
        end

        function InterpretHealth(copy)
          local spec, status = copy.spec or {}, copy.status or {}
          local wanted = spec.replicas or status.replicas or 1
          local updated = wanted
          if copy.kind ~= "CloneSet" then
            updated = wanted - heldBack(spec.updateStrategy or {})
          elseif status.expectedUpdatedReplicas or (spec.updateStrategy or {}).partition then
            updated = status.expectedUpdatedReplicas or 0
          end
          return status.observedGeneration == copy.metadata.generation
            and (status.updatedReplicas or 0) >= updated
            and (status.availableReplicas or status.readyReplicas or 0) >= wanted
        end
    dependencyInterpretation:
      luaScript: |
        local kube = require("kube")

        function GetDependencies(template)
          local workload = template.spec or {}
          if template.kind == "UnitedDeployment" then
            local _, subset = next(workload.template or {})
            workload = subset and subset.spec or {}
          end
          if workload.template == nil then return {} end
          -- Each member's controller makes these claims itself.
          local own = {}
          for _, claim in ipairs(workload.volumeClaimTemplates or {}) do own[(claim.metadata or {}).name or ""] = true end
          local found = {}
          for _, each in ipairs(kube.getPodDependencies(workload.template, template.metadata.namespace)) do
            if not (each.kind == "PersistentVolumeClaim" and own[each.name]) then table.insert(found, each) end
          end
          return found
        end
