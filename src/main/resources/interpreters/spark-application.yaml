# The Spark operator's SparkApplication.
apiVersion: config.karmada.io/v1alpha1
kind: ResourceInterpreterCustomization
metadata:
  name: spark-application
spec:
  target:
    apiVersion: sparkoperator.k8s.io/v1beta2
    kind: SparkApplication
  customizations:
    componentResource:
      luaScript: |
        local kube = require("kube")

        local MEBIBYTES = {k = 1 / 1024, m = 1, g = 1024, t = 1024 ^ 2, p = 1024 ^ 3}

        -- Spark's sizes are the JVM's: 512m is 512Mi, and so is a bare 512.
        local function mebibytes(size)
          local amount, unit = tostring(size):lower():match("^%s*(%d+)%s*([kmgtp]?)i?b?%s*$")
          if amount == nil then error("not a Spark memory size: " .. tostring(size)) end
          return tonumber(amount) * (MEBIBYTES[unit] or 1)
        end

        local function requirements(spec, role)
          local heap = mebibytes(role.memory or "1g")
          local factor = tonumber(spec.memoryOverheadFactor or "") or ((spec.type == "Python" or spec.type == "R") and 0.4 or 0.1)
          local overhead = role.memoryOverhead and mebibytes(role.memoryOverhead) or math.max(math.floor(heap * factor), 384)
          local requests = {cpu = role.coreRequest or tostring(role.cores or 1), memory = math.ceil(heap + overhead) .. "Mi"}
          if role.gpu then requests[role.gpu.name] = tostring(role.gpu.quantity) end
          return kube.accuratePodRequirements({spec = {
            containers = {{resources = {requests = requests}}},
            nodeSelector = role.nodeSelector or spec.nodeSelector, tolerations = role.tolerations, affinity = role.affinity,
          }})
        end

        function GetComponents(template)
          local spec = template.spec or {}
          local executor, dynamic = spec.executor or {}, spec.dynamicAllocation or {}
          local executors = executor.instances or 1
          if dynamic.enabled then
            executors = math.max(executor.instances or 0, dynamic.initialExecutors or 0, dynamic.minExecutors or 0)
          end
          return {
            {name = "driver", replicas = 1, replicaRequirements = requirements(spec, spec.driver or {})},
            {name = "executor", replicas = executors, replicaRequirements = requirements(spec, executor)},
          }
        end
    statusReflection:
      luaScript: |
        -- A status without driverInfo, which the schema requires, is no report yet.
        function ReflectStatus(copy)
          return (copy.status or {}).driverInfo and copy.status or {}
        end
    statusAggregation:
      luaScript: |
        local RANK = {FAILED = 5, SUBMISSION_FAILED = 5, FAILING = 4, RUNNING = 2, SUCCEEDING = 2, COMPLETED = 1}

        local function rank(status)
          return RANK[(status.applicationState or {}).state or ""] or 3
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
          if worst and not (silent and rank(worst) == 1) then template.status = worst end
          return template
        end
    healthInterpretation:
      luaScript: |
        function InterpretHealth(copy)
          local state = ((copy.status or {}).applicationState or {}).state
          return state == "RUNNING" or state == "SUCCEEDING" or state == "COMPLETED" or state == "SUSPENDED"
        end
