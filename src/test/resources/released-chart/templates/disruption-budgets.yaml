{{- if .Values.podDisruptionBudget.enabled }}
{{- $components := list "control-plane" }}
{{- if and (not .Values.existingHub.kubeconfigSecret) (gt (int .Values.hub.apiServer.replicas) 1) }}
{{- $components = append $components "apiserver" }}
{{- end }}
{{- range $components }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ include "flotilla.name" $ }}-{{ . }}
  namespace: {{ $.Release.Namespace | quote }}
  labels: {{- include "flotilla.labels" (list $ .) | nindent 4 }}
spec:
  maxUnavailable: {{ $.Values.podDisruptionBudget.maxUnavailable }}
  # Replicas that wait for the hub must not block the drain that moves it.
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {{- include "flotilla.selector" (list $ .) | nindent 6 }}
{{- end }}
{{- end }}
