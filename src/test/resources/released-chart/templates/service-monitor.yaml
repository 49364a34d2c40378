{{- with .Values.serviceMonitor }}
{{- if .enabled }}
{{- $name := include "flotilla.name" $ }}
{{- $component := list $ "control-plane" }}
{{- if and $.Values.existingHub.kubeconfigSecret (not .tokenSecret) }}
{{- fail "with an existing hub, serviceMonitor.tokenSecret must name a Secret whose token may get /actuator/prometheus there" }}
{{- end }}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: {{ $name }}
  namespace: {{ $.Release.Namespace | quote }}
  labels: {{- merge (include "flotilla.labels" $component | fromYaml) .labels | toYaml | nindent 4 }}
spec:
  jobLabel: app.kubernetes.io/name
  selector:
    matchLabels: {{- include "flotilla.selector" $component | nindent 6 }}
  endpoints:
    - port: http
      path: /actuator/prometheus
      interval: {{ .interval }}
      authorization:
        type: Bearer
        credentials:
          name: {{ .tokenSecret | default (printf "%s-metrics" $name) | quote }}
          key: token
{{- end }}
{{- end }}
