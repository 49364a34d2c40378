# Flux's sources, Kustomization and HelmRelease.
apiVersion: config.karmada.io/v1alpha1
kind: ResourceInterpreterCustomization
metadata:
  name: flux
spec:
  target:
    apiVersion: source.toolkit.fluxcd.io/v1
    kind: GitRepository
  customizations:
    retention:
      luaScript: |
        -- `flux suspend` in a member holds, unless the template says either way.
        function Retain(desired, observed)
          if desired.spec and desired.spec.suspend == nil and observed.spec then
            desired.spec.suspend = observed.spec.suspend
          end
          return desired
        end
    statusReflection:
      luaScript: |
        function ReflectStatus(copy)
          local status = copy.status or {}
          -- These grow with the release and mean nothing outside the member.
          status.inventory, status.history = nil, nil
          status.generation = copy.metadata.generation
          status.resourceTemplateGeneration =
            tonumber((copy.metadata.annotations or {})["resourcetemplate.karmada.io/generation"] or "")
          return status
        end
    statusAggregation:
      luaScript: |
        local function ready(status)
          for _, condition in ipairs(status.conditions or {}) do
            if condition.type == "Ready" then return condition.status end
          end
          return "Unknown"
        end

        -- The least ready member speaks for all.
        function AggregateStatus(template, items)
          local rank = {["False"] = 3, Unknown = 2, ["True"] = 1}
          local generation = template.metadata.generation or 0
          local worst, silent
          local current = true
          for _, item in ipairs(items or {}) do
            local status = item.status
            if status == nil then
              silent, current = item.clusterName, false
            else
              current = current and (status.observedGeneration or 0) >= (status.generation or 0)
                and (status.resourceTemplateGeneration or 0) >= generation
              if worst == nil or rank[ready(status)] > rank[ready(worst.status)] then worst = item end
            end
          end
          local observed = (template.status or {}).observedGeneration
          local status = worst and worst.status or {}
          status.generation, status.resourceTemplateGeneration = nil, nil
          status.observedGeneration = worst and current and generation or observed
          for _, condition in ipairs(status.conditions or {}) do
            condition.observedGeneration = math.max(status.observedGeneration or 0, 0)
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
          local spec, status = copy.spec or {}, copy.status or {}
          -- Flux never reconciles a HelmRepository of this type.
          if copy.kind == "HelmRepository" and spec.type == "oci" then return true end
          if not spec.suspend and status.observedGeneration ~= copy.metadata.generation then return false end
          for _, condition in ipairs(status.conditions or {}) do
            if condition.type == "Ready" then return condition.status == "True" end
          end
          return spec.suspend == true
        end
    dependencyInterpretation:
      luaScript: |
        function GetDependencies(template)
          local spec, namespace = template.spec or {}, template.metadata.namespace
          local found = {}
          local function add(apiVersion, kind, name)
            if name and name ~= "" then
              table.insert(found, {apiVersion = apiVersion, kind = kind, namespace = namespace, name = name})
            end
          end
          local function addSource(ref)
            if ref == nil or (ref.namespace or namespace) ~= namespace then return end
            local beta = template.apiVersion:find("beta") and ref.kind ~= "GitRepository"
            add(ref.apiVersion or "source.toolkit.fluxcd.io/" .. (beta and "v1beta2" or "v1"), ref.kind, ref.name)
          end

          local chart = type(spec.chart) == "table" and spec.chart.spec or {}
          for _, part in ipairs({spec, spec.verify or {}, spec.sts or {}, spec.decryption or {}, spec.kubeConfig or {},
                                 chart.verify or {}}) do
            for _, field in ipairs({"secretRef", "certSecretRef", "proxySecretRef", "trustedRootSecretRef"}) do
              add("v1", "Secret", (part[field] or {}).name)
            end
            add("v1", "ConfigMap", (part.configMapRef or {}).name)
            if part.serviceAccountName ~= "default" then add("v1", "ServiceAccount", part.serviceAccountName) end
          end
          for _, ref in ipairs(spec.valuesFrom or (spec.postBuild or {}).substituteFrom or {}) do
            add("v1", ref.kind, ref.name)
          end
          addSource(spec.sourceRef or spec.chartRef or chart.sourceRef)
          for _, include in ipairs(spec.include or {}) do
            addSource({kind = "GitRepository", name = include.repository.name})
          end
          return found
        end
