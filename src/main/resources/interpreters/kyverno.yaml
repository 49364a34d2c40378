# Kyverno's Policy and ClusterPolicy.
apiVersion: config.karmada.io/v1alpha1
kind: ResourceInterpreterCustomization
metadata:
  name: kyverno
spec:
  target:
    apiVersion: kyverno.io/v1
    kind: ClusterPolicy
  customizations:
    statusReflection:
      luaScript: |
        function ReflectStatus(copy)
          local status = copy.status or {}
          -- A copy of every rule for every kind of pod controller.
          status.autogen = nil
          return status
        end
    statusAggregation:
      luaScript: |
        local function ready(status)
          for _, condition in ipairs(status.conditions or {}) do
            if condition.type == "Ready" then return condition.status == "True" end
          end
          return status.ready == true
        end

        -- A member where the policy is not in force speaks for all.
        function AggregateStatus(template, items)
          local worst, silent
          for _, item in ipairs(items or {}) do
            if item.status == nil then
              silent = item.clusterName
            elseif worst == nil or (ready(worst.status) and not ready(item.status)) then
              worst = item
            end
          end
          local status = worst and worst.status or {}
          status.ready = ready(status) and not silent
          for _, condition in ipairs(status.conditions or {}) do
            condition.observedGeneration = nil
            if silent and condition.type == "Ready" and condition.status == "True" then
              condition.status, condition.reason, condition.message = "Unknown", "Progressing", silent .. ": no report yet"
            elseif #(condition.message or "") < 32000 then
              condition.message = worst.clusterName .. ": " .. (condition.message or "")
            end
          end
          template.status = status
          return template
        end
    healthInterpretation:
      luaScript: |
        function InterpretHealth(copy)
          local status = copy.status or {}
          for _, condition in ipairs(status.conditions or {}) do
            if condition.type == "Ready" then return condition.status == "True" end
          end
          return status.ready == true
        end
