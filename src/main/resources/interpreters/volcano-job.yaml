# Volcano's Job.
apiVersion: config.karmada.io/v1alpha1
kind: ResourceInterpreterCustomization
metadata:
  name: volcano-job
spec:
  target:
    apiVersion: batch.volcano.sh/v1alpha1
    kind: Job
  customizations:
    componentResource:
      luaScript: |
        local kube = require("kube")

        -- A task counts for the pods that it cannot start without.
        function GetComponents(template)
          local components = {}
          for index, task in ipairs((template.spec or {}).tasks or {}) do
            components[index] = {
              name = task.name or "default" .. (index - 1),
              replicas = task.minAvailable or task.replicas or 0,
              replicaRequirements = task.template and kube.accuratePodRequirements(task.template),
            }
          end
          return components
        end
    statusReflection:
      luaScript: |
        function ReflectStatus(copy)
          local status = copy.status or {}
          status.controlledResources = nil
          return status
        end
    statusAggregation:
      luaScript: |
        local COUNTERS = {"minAvailable", "pending", "running", "succeeded", "failed", "terminating", "unknown", "retryCount"}
        local RANK = {Failed = 10, Aborted = 9, Aborting = 8, Terminated = 7, Terminating = 6, Restarting = 5, Pending = 4,
                      Running = 3, Completing = 2, Completed = 1}

        local function addTasks(totals, tasks)
          for name, task in pairs(tasks or {}) do
            totals[name] = totals[name] or {phase = {}}
            for phase, count in pairs(task.phase or {}) do
              totals[name].phase[phase] = (totals[name].phase[phase] or 0) + count
            end
          end
        end

        function AggregateStatus(template, items)
          local status = {taskStatusCount = {}}
          for _, item in ipairs(items or {}) do
            local reported = item.status or {}
            for _, field in ipairs(COUNTERS) do
              if reported[field] then status[field] = (status[field] or 0) + reported[field] end
            end
            addTasks(status.taskStatusCount, reported.taskStatusCount)
            local state = RANK[(reported.state or {}).phase or ""] and reported.state or {phase = "Pending"}
            if status.state == nil or RANK[state.phase] > RANK[status.state.phase] then
              status.state, status.conditions, status.runningDuration = state, reported.conditions, reported.runningDuration
            end
          end
          template.status = status
          return template
        end
    healthInterpretation:
      luaScript: |
        function InterpretHealth(copy)
          local phase = ((copy.status or {}).state or {}).phase
          return phase == "Running" or phase == "Completing" or phase == "Completed"
        end
