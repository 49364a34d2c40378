{{- with .Values.podMonitor }}
{{- if .enabled }}
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: {{ include "agent.name" $ }}
  namespace: {{ $.Release.Namespace | quote }}
  labels: {{- merge (include "agent.labels" $ | fromYaml) .labels | toYaml | nindent 4 }}
spec:
  jobLabel: app.kubernetes.io/name
  selector:
    matchLabels: {{- include "agent.selector" $ | nindent 6 }}
  podMetricsEndpoints:
    - port: http
      path: /actuator/prometheus
      interval: {{ .interval }}
{{- end }}
{{- end }}
