# The Flink operator's FlinkDeployment.
apiVersion: config.karmada.io/v1alpha1
kind: ResourceInterpreterCustomization
metadata:
  name: flink-deployment
spec:
  target:
    apiVersion: flink.apache.org/v1beta1
    kind: FlinkDeployment
  customizations:
    replicaResource:
      luaScript: |
        local kube = require("kube")

        local UNITS = {
          [""] = "", b = "", bytes = "", k = "Ki", kb = "Ki", kibibytes = "Ki", m = "Mi", mb = "Mi", mebibytes = "Mi",
          g = "Gi", gb = "Gi", gibibytes = "Gi", t = "Ti", tb = "Ti", tebibytes = "Ti",
        }

        -- As the operator reads it: first as a Flink size, in powers of 1024, and else as a quantity in either case.
        local function memory(size)
          if size == nil then return nil end
          local parts = {}
          for part in tostring(size):gmatch("%S+") do parts[#parts + 1] = part end
          local text = table.concat(parts)
          local amount, unit = text:lower():match("^(%d+)(%a*)$")
          if UNITS[unit] then return amount .. UNITS[unit] end
          local number, binary = text:upper():match("^(.-)(I?)B?$")
          local quantity = number .. binary:lower()
          if not pcall(kube.getResourceQuantity, quantity) then error("not a Flink memory size: " .. size) end
          return quantity
        end

        -- The operator prefers resources, where a limit stands in for a request, to the older resource.
        local function resourceOf(role)
          local requests, limits = (role.resources or {}).requests or {}, (role.resources or {}).limits or {}
          if next(requests) == nil and next(limits) == nil then return role.resource or {} end
          return {
            cpu = requests.cpu or limits.cpu,
            memory = requests.memory or limits.memory,
            ephemeralStorage = requests["ephemeral-storage"] or limits["ephemeral-storage"],
          }
        end

        local function requirements(spec, role)
          local common, own = (spec.podTemplate or {}).spec or {}, (role.podTemplate or {}).spec or {}
          local nodes = {}
          for _, field in ipairs({"nodeSelector", "tolerations", "affinity"}) do nodes[field] = own[field] or common[field] end
          local needs = next(nodes) and kube.accuratePodRequirements({spec = nodes}) or {}
          local resource = resourceOf(role)
          needs.resourceRequest = {
            cpu = resource.cpu and tostring(resource.cpu),
            memory = memory(resource.memory),
            ["ephemeral-storage"] = resource.ephemeralStorage and tostring(resource.ephemeralStorage),
          }
          return needs
        end

        -- A session cluster starts task managers only as jobs arrive.
        local function taskManagers(spec)
          local fixed = (spec.taskManager or {}).replicas
          if fixed or spec.job == nil then return fixed or 0 end
          local settings = spec.flinkConfiguration or {}
          local slots = tonumber(settings["taskmanager.numberOfTaskSlots"] or (settings.taskmanager or {}).numberOfTaskSlots or 1)
          local parallelism = (spec.job.parallelism or 0) > 0 and spec.job.parallelism or tonumber(settings["parallelism.default"] or 1)
          return math.ceil((parallelism or 1) / math.max(slots or 1, 1))
        end

        -- Every pod counts as large as the largest.
        function GetReplicas(template)
          local spec = template.spec or {}
          local jobManager, taskManager = spec.jobManager or {}, spec.taskManager or {}
          local needs = requirements(spec, taskManager)
          for resource, amount in pairs(requirements(spec, jobManager).resourceRequest) do
            if kube.getResourceQuantity(amount) > kube.getResourceQuantity(needs.resourceRequest[resource]) then
              needs.resourceRequest[resource] = amount
            end
          end
          return (jobManager.replicas or 1) + taskManagers(spec), needs
        end
    componentResource:
      luaScript: |
        local kube = require("kube")

        local UNITS = {
          [""] = "", b = "", bytes = "", k = "Ki", kb = "Ki", kibibytes = "Ki", m = "Mi", mb = "Mi", mebibytes = "Mi",
          g = "Gi", gb = "Gi", gibibytes = "Gi", t = "Ti", tb = "Ti", tebibytes = "Ti",
        }

        -- As the operator reads it: first as a Flink size, in powers of 1024, and else as a quantity in either case.
        local function memory(size)
          if size == nil then return nil end
          local parts = {}
          for part in tostring(size):gmatch("%S+") do parts[#parts + 1] = part end
          local text = table.concat(parts)
          local amount, unit = text:lower():match("^(%d+)(%a*)$")
          if UNITS[unit] then return amount .. UNITS[unit] end
          local number, binary = text:upper():match("^(.-)(I?)B?$")
          local quantity = number .. binary:lower()
          if not pcall(kube.getResourceQuantity, quantity) then error("not a Flink memory size: " .. size) end
          return quantity
        end

        -- The operator prefers resources, where a limit stands in for a request, to the older resource.
        local function resourceOf(role)
          local requests, limits = (role.resources or {}).requests or {}, (role.resources or {}).limits or {}
          if next(requests) == nil and next(limits) == nil then return role.resource or {} end
          return {
            cpu = requests.cpu or limits.cpu,
            memory = requests.memory or limits.memory,
            ephemeralStorage = requests["ephemeral-storage"] or limits["ephemeral-storage"],
          }
        end

        local function requirements(spec, role)
          local common, own = (spec.podTemplate or {}).spec or {}, (role.podTemplate or {}).spec or {}
          local nodes = {}
          for _, field in ipairs({"nodeSelector", "tolerations", "affinity"}) do nodes[field] = own[field] or common[field] end
          local needs = next(nodes) and kube.accuratePodRequirements({spec = nodes}) or {}
          local resource = resourceOf(role)
          needs.resourceRequest = {
            cpu = resource.cpu and tostring(resource.cpu),
            memory = memory(resource.memory),
            ["ephemeral-storage"] = resource.ephemeralStorage and tostring(resource.ephemeralStorage),
          }
          return needs
        end

        -- A session cluster starts task managers only as jobs arrive.
        local function taskManagers(spec)
          local fixed = (spec.taskManager or {}).replicas
          if fixed or spec.job == nil then return fixed or 0 end
          local settings = spec.flinkConfiguration or {}
          local slots = tonumber(settings["taskmanager.numberOfTaskSlots"] or (settings.taskmanager or {}).numberOfTaskSlots or 1)
          local parallelism = (spec.job.parallelism or 0) > 0 and spec.job.parallelism or tonumber(settings["parallelism.default"] or 1)
          return math.ceil((parallelism or 1) / math.max(slots or 1, 1))
        end

        function GetComponents(template)
          local spec = template.spec or {}
          local jobManager, taskManager = spec.jobManager or {}, spec.taskManager or {}
          return {
            {name = "jobmanager", replicas = jobManager.replicas or 1, replicaRequirements = requirements(spec, jobManager)},
            {name = "taskmanager", replicas = taskManagers(spec), replicaRequirements = requirements(spec, taskManager)},
          }
        end
    statusReflection:
      luaScript: |
        function ReflectStatus(copy)
          local status = copy.status or {}
          -- Whole copies of the spec, which the hub has.
          if status.reconciliationStatus then
            status.reconciliationStatus.lastReconciledSpec, status.reconciliationStatus.lastStableSpec = nil, nil
          end
          return status
        end
    statusAggregation:
      luaScript: |
        local function rank(status)
          local state = (status.jobStatus or {}).state
          if state == "FAILED" or state == "FAILING" or status.lifecycleState == "FAILED" then return 4 end
          if state == "FINISHED" then return 1 end
          return (state == "RUNNING" or status.lifecycleState == "STABLE") and 2 or 3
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
          local job, status = (copy.spec or {}).job, copy.status or {}
          if job == nil then return status.jobManagerDeploymentStatus == "READY" end
          if job.state == "suspended" then return status.lifecycleState == "SUSPENDED" end
          local state = (status.jobStatus or {}).state
          return state == "RUNNING" or state == "FINISHED"
        end
