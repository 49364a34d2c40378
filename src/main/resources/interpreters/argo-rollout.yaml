# Argo Rollouts' Rollout.
apiVersion: config.karmada.io/v1alpha1
kind: ResourceInterpreterCustomization
metadata:
  name: argo-rollout
spec:
  target:
    apiVersion: argoproj.io/v1alpha1
    kind: Rollout
  customizations:
    replicaResource:
      luaScript: |
        local kube = require("kube")

        function GetReplicas(template)
          local spec = template.spec or {}
          return spec.replicas or 1, (spec.template or {}).spec and kube.accuratePodRequirements(spec.template)
        end
    replicaRevision:
      luaScript: |
        function ReviseReplica(template, replicas)
          if template.spec then template.spec.replicas = replicas end
          return template
        end
    retention:
      luaScript: |
        function Retain(desired, observed)
          local ours, theirs = desired.spec, observed.spec
          if ours == nil or theirs == nil then return desired end
          -- A restart asked for in the member goes ahead.
          if (theirs.restartAt or "") > (ours.restartAt or "") then ours.restartAt = theirs.restartAt end
          if (desired.metadata.labels or {})["resourcetemplate.karmada.io/retain-replicas"] == "true" then
            ours.replicas = theirs.replicas or ours.replicas
          end
          return desired
        end
    statusReflection:
      luaScript: |
        function ReflectStatus(copy)
          local status = {}
          for _, field in ipairs({"replicas", "updatedReplicas", "readyReplicas", "availableReplicas", "HPAReplicas", "phase",
                                  "message", "selector", "currentStepIndex"}) do
            status[field] = (copy.status or {})[field]
          end
          -- A Rollout holds this number as text.
          status.observedGeneration = tonumber((copy.status or {}).observedGeneration or "")
          status.generation = copy.metadata.generation
          status.resourceTemplateGeneration =
            tonumber((copy.metadata.annotations or {})["resourcetemplate.karmada.io/generation"] or "")
          return status
        end
    statusAggregation:
      luaScript: |
        local COUNTERS = {"replicas", "updatedReplicas", "readyReplicas", "availableReplicas", "HPAReplicas"}
        local RANK = {Degraded = 4, Progressing = 3, Paused = 2, Healthy = 1}

        function AggregateStatus(template, items)
          local status = {}
          local generation = template.metadata.generation or 0
          local current = true
          for _, item in ipairs(items or {}) do
            local reported = item.status or {}
            current = current and (reported.observedGeneration or -1) >= (reported.generation or 0)
              and (reported.resourceTemplateGeneration or 0) >= generation
            for _, field in ipairs(COUNTERS) do
              if reported[field] then status[field] = (status[field] or 0) + reported[field] end
            end
            status.selector = reported.selector or status.selector
            local phase = RANK[reported.phase or ""] and reported.phase or "Progressing"
            if RANK[phase] > (RANK[status.phase or ""] or 0) then
              status.phase, status.currentStepIndex = phase, reported.currentStepIndex
              status.message = reported.message and item.clusterName .. ": " .. reported.message
            end
          end
          status.observedGeneration = current and string.format("%d", generation) or (template.status or {}).observedGeneration
          template.status = status
          return template
        end
    healthInterpretation:
      luaScript: |
        -- A canary that waits at a pause step is doing as it was told.
        function InterpretHealth(copy)
          local status = copy.status or {}
          return tonumber(status.observedGeneration or "") == copy.metadata.generation
            and (status.phase == "Healthy" or status.phase == "Paused")
        end
    dependencyInterpretation:
      luaScript: |
        local kube = require("kube")

        function GetDependencies(template)
          local spec, namespace = template.spec or {}, template.metadata.namespace
          local found = (spec.template or {}).spec and kube.getPodDependencies(spec.template, namespace) or {}
          local function add(apiVersion, kind, name)
            if name and name ~= "" then
              table.insert(found, {apiVersion = apiVersion, kind = kind, namespace = namespace, name = name})
            end
          end
          local function addAnalysis(analysis)
            for _, ref in ipairs((analysis or {}).templates or {}) do
              if not ref.clusterScope then add(template.apiVersion, "AnalysisTemplate", ref.templateName) end
            end
          end

          local workload = spec.workloadRef or {}
          add(workload.apiVersion or "apps/v1", workload.kind or "Deployment", workload.name)
          local strategy = (spec.strategy or {}).canary or (spec.strategy or {}).blueGreen or {}
          for _, field in ipairs({"stableService", "canaryService", "activeService", "previewService"}) do
            add("v1", "Service", strategy[field])
          end
          for _, field in ipairs({"analysis", "prePromotionAnalysis", "postPromotionAnalysis"}) do
            addAnalysis(strategy[field])
          end
          for _, step in ipairs(strategy.steps or {}) do addAnalysis(step.analysis) end
          return found
        end
