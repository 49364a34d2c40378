# OpenKruise's AdvancedCronJob.
apiVersion: config.karmada.io/v1alpha1
kind: ResourceInterpreterCustomization
metadata:
  name: kruise-advancedcronjob
spec:
  target:
    apiVersion: apps.kruise.io/v1alpha1
    kind: AdvancedCronJob
  customizations:
    statusAggregation:
      luaScript: |
        function AggregateStatus(template, items)
          local status = {active = {}}
          for _, item in ipairs(items or {}) do
            local reported = item.status or {}
            for _, run in ipairs(reported.active or {}) do table.insert(status.active, run) end
            if (reported.lastScheduleTime or "") > (status.lastScheduleTime or "") then
              status.lastScheduleTime = reported.lastScheduleTime
            end
            status.type = reported.type or status.type
          end
          template.status = status
          return template
        end
    dependencyInterpretation:
      luaScript: |
        local kube = require("kube")

        function GetDependencies(template)
          local choices = (template.spec or {}).template or {}
          local pod = ((choices.jobTemplate or choices.broadcastJobTemplate or {}).spec or {}).template
          return pod and kube.getPodDependencies(pod, template.metadata.namespace) or {}
        end
