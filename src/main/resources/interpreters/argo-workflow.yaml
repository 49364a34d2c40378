# Argo Workflows' Workflow.
apiVersion: config.karmada.io/v1alpha1
kind: ResourceInterpreterCustomization
metadata:
  name: argo-workflow
spec:
  target:
    apiVersion: argoproj.io/v1alpha1
    kind: Workflow
  customizations:
    replicaResource:
      luaScript: |
        local kube = require("kube")

        function GetReplicas(template)
          local spec = template.spec or {}
          local pod = {nodeSelector = spec.nodeSelector, tolerations = spec.tolerations, affinity = spec.affinity}
          -- No parallelism, or zero, means no limit: the workflow then counts as one indivisible replica.
          return math.max(spec.parallelism or 1, 1), next(pod) and kube.accuratePodRequirements({spec = pod})
        end
    replicaRevision:
      luaScript: |
        function ReviseReplica(template, replicas)
          if template.spec and (template.spec.parallelism or 0) > 0 then template.spec.parallelism = math.max(replicas, 1) end
          return template
        end
    retention:
      luaScript: |
        function Retain(desired, observed)
          -- A Workflow has no status subresource: an update without the status would run it again.
          desired.status = observed.status
          -- `argo suspend`, `stop` and `terminate` in a member hold, unless the template says either way.
          for _, field in ipairs({"suspend", "shutdown"}) do
            if desired.spec and desired.spec[field] == nil and observed.spec then desired.spec[field] = observed.spec[field] end
          end
          return desired
        end
    healthInterpretation:
      luaScript: |
        function InterpretHealth(copy)
          local phase = (copy.status or {}).phase
          return phase == "Running" or phase == "Succeeded"
        end
    dependencyInterpretation:
      luaScript: |
        local kube = require("kube")

        function GetDependencies(template)
          local spec, namespace = template.spec or {}, template.metadata.namespace
          local found = {}
          local function addPod(pod)
            if next(pod) == nil then return end
            for _, each in ipairs(kube.getPodDependencies({spec = pod}, namespace)) do table.insert(found, each) end
          end
          local function addTemplate(ref)
            if ref and ref.name and not ref.clusterScope then
              table.insert(found, {apiVersion = template.apiVersion, kind = "WorkflowTemplate", namespace = namespace, name = ref.name})
            end
          end

          addPod({volumes = spec.volumes, imagePullSecrets = spec.imagePullSecrets, serviceAccountName = spec.serviceAccountName})
          addTemplate(spec.workflowTemplateRef)
          for _, step in ipairs(spec.templates or {}) do
            addPod({volumes = step.volumes, serviceAccountName = step.serviceAccountName,
                    containers = step.sidecars, initContainers = step.initContainers})
            local main = step.container or step.script
            addPod({containers = main and {main} or (step.containerSet or {}).containers})
            for _, task in ipairs((step.dag or {}).tasks or {}) do addTemplate(task.templateRef) end
            for _, parallel in ipairs(step.steps or {}) do
              for _, task in ipairs(parallel) do addTemplate(task.templateRef) end
            end
          end
          return found
        end
