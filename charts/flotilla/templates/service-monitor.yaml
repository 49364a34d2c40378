{{- with .Values.serviceMonitor }}
{{- if .enabled }}
{{- $name := include "flotilla.name" $ }}
{{- $component := list $ "control-plane" }}
{{- if and (or $.Values.existingHub.kubeconfigSecret (ne $.Values.hub.certificates.source "helm")) (not .tokenSecret) }}
{{- fail "unless Helm issues the hub's credentials, serviceMonitor.tokenSecret must name a Secret whose token may get /actuator/prometheus there" }}
{{- end }}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: {{ $name }}
  namespace: {{ $.Release.Namespace | quote }}
  labels: {{- merge (include "flotilla.labels" $component | fromYaml) .labels | toYaml | nindent 4 }}
spec:
  selector:
    matchLabels: {{- include "flotilla.selector" $component | nindent 6 }}
  endpoints:
    - port: https
      scheme: https
      tlsConfig:
        serverName: {{ printf "%s.%s.svc" $name $.Release.Namespace | quote }}
        ca:
          secret:
            name: {{ $.Values.tls.secretName | default (printf "%s-tls" $name) | quote }}
            key: ca.crt
      path: /actuator/prometheus
      # A job for each release, or one's leader would hide that another has none.
      relabelings:
        - {action: replace, targetLabel: job, replacement: {{ printf "%s/%s" $.Release.Namespace $name | quote }} }
      interval: {{ .interval }}
      authorization:
        type: Bearer
        credentials:
          name: {{ .tokenSecret | default (printf "%s-metrics" $name) | quote }}
          key: token
{{- end }}
{{- end }}
