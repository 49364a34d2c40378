# Kubeflow's PyTorchJob, TFJob and MPIJob.
apiVersion: config.karmada.io/v1alpha1
kind: ResourceInterpreterCustomization
metadata:
  name: kubeflow-training
spec:
  target:
    apiVersion: kubeflow.org/v1
    kind: PyTorchJob
  customizations:
    componentResource:
      luaScript: |
        local kube = require("kube")

        function GetComponents(template)
          local spec = template.spec or {}
          local components = {}
          for name, role in pairs(spec.pytorchReplicaSpecs or spec.tfReplicaSpecs or spec.mpiReplicaSpecs or {}) do
            table.insert(components, {
              name = name:lower(),
              replicas = role.replicas or ((template.kind == "MPIJob" and name == "Worker") and 0 or 1),
              replicaRequirements = role.template and kube.accuratePodRequirements(role.template),
            })
          end
          table.sort(components, function(a, b) return a.name < b.name end)
          return components
        end
    statusReflection:
      luaScript: |
        function ReflectStatus(copy)
          local status = copy.status or {}
          -- It would cost a write on the hub at each of the operator's passes.
          status.lastReconcileTime = nil
          return status
        end
    statusAggregation:
      luaScript: |
        local RANK = {Failed = 4, Running = 2, Succeeded = 1}

        local function rank(status)
          local held = {}
          for _, condition in ipairs(status.conditions or {}) do held[condition.type] = condition.status == "True" end
          return RANK[held.Failed and "Failed" or held.Succeeded and "Succeeded" or held.Running and "Running" or ""] or 3
        end

        -- The member that is furthest from success gives the conditions.
        function AggregateStatus(template, items)
          local status = {replicaStatuses = {}}
          local worst, finished
          for _, item in ipairs(items or {}) do
            local reported = item.status or {}
            for name, counts in pairs(reported.replicaStatuses or {}) do
              local totals = status.replicaStatuses[name] or {}
              for _, field in ipairs({"active", "succeeded", "failed"}) do
                totals[field] = (totals[field] or 0) + (counts[field] or 0)
              end
              totals.selector = counts.selector
              status.replicaStatuses[name] = totals
            end
            if worst == nil or rank(reported) > rank(worst) then worst = reported end
            if reported.startTime and (status.startTime == nil or reported.startTime < status.startTime) then
              status.startTime = reported.startTime
            end
            if (reported.completionTime or "") > (finished or "") then finished = reported.completionTime end
          end
          status.conditions = worst and worst.conditions
          if worst and worst.completionTime then status.completionTime = finished end
          template.status = status
          return template
        end
    healthInterpretation:
      luaScript: |
        function InterpretHealth(copy)
          local held = {}
          for _, condition in ipairs((copy.status or {}).conditions or {}) do held[condition.type] = condition.status == "True" end
          return not held.Failed and (held.Running or held.Succeeded or held.Suspended or false)
        end
    dependencyInterpretation:
      luaScript: |
        local kube = require("kube")

        function GetDependencies(template)
          local spec = template.spec or {}
          local found = {}
          for _, role in pairs(spec.pytorchReplicaSpecs or spec.tfReplicaSpecs or spec.mpiReplicaSpecs or {}) do
            for _, each in ipairs(role.template and kube.getPodDependencies(role.template, template.metadata.namespace) or {}) do
              table.insert(found, each)
            end
          end
          return found
        end
