{{- if .Values.podDisruptionBudget.enabled }}
{{- $components := list "control-plane" }}
{{- if and (not .Values.existingHub.kubeconfigSecret) (gt (int .Values.hub.apiServer.replicas) 1) }}
{{- $components = append $components "apiserver" }}
{{- end }}
{{- if and (include "flotilla.hasEtcd" .) (gt (int (include "flotilla.etcdMembers" .)) 1) }}
{{- $components = append $components "etcd" }}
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
  maxUnavailable: {{ ternary 1 $.Values.podDisruptionBudget.maxUnavailable (eq . "etcd") }}
  # Replicas that wait for the hub must not block the drain that moves it.
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {{- include "flotilla.selector" (list $ .) | nindent 6 }}
{{- end }}
{{- end }}
