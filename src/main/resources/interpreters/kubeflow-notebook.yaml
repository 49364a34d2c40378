# Kubeflow's Notebook.
apiVersion: config.karmada.io/v1alpha1
kind: ResourceInterpreterCustomization
metadata:
  name: kubeflow-notebook
spec:
  target:
    apiVersion: kubeflow.org/v1
    kind: Notebook
  customizations:
    replicaResource:
      luaScript: |
        local kube = require("kube")

        -- A stopped notebook still counts, or it would lose its cluster.
        function GetReplicas(template)
          local pod = (template.spec or {}).template
          return 1, pod and kube.accuratePodRequirements(pod)
        end
    statusReflection:
      luaScript: |
        function ReflectStatus(copy)
          return copy.status or {}
        end
    statusAggregation:
      luaScript: |
        -- The least ready member gives the conditions and the container's state.
        function AggregateStatus(template, items)
          local worst
          local ready = 0
          for _, item in ipairs(items or {}) do
            local count = (item.status or {}).readyReplicas
            if count then
              ready = ready + count
              if worst == nil or count < worst.readyReplicas then worst = item.status end
            end
          end
          template.status = worst or template.status
          if template.status then template.status.readyReplicas = ready end
          return template
        end
    healthInterpretation:
      luaScript: |
        function InterpretHealth(copy)
          local stopped = (copy.metadata.annotations or {})["kubeflow-resource-stopped"] ~= nil
          return stopped or ((copy.status or {}).readyReplicas or 0) > 0
        end
