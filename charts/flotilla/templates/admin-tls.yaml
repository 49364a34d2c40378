{{- if and (not .Values.tls.secretName) (eq .Values.hub.certificates.source "helm") }}
apiVersion: v1
kind: Secret
metadata:
  name: {{ include "flotilla.name" . }}-tls
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "flotilla.labels" (list . "control-plane") | nindent 4 }}
type: kubernetes.io/tls
data: {{ include "flotilla.adminCertificate" . }}
{{- end }}
