{{- if .Values.gateway.enabled }}
{{- $name := printf "%s-gateway" (include "flotilla.name" .) }}
{{ include "flotilla.service" (list . "control-plane" $name .Values.gateway.service "gateway") }}
{{- /* Otherwise the chart lacks the administrator's token, or the certificate's authority. */}}
{{- if not (or .Values.existingHub.kubeconfigSecret .Values.tls.secretName (ne .Values.hub.certificates.source "helm")) }}
{{- $authority := get (include "flotilla.adminCertificate" . | fromJson) "ca.crt" | b64dec }}
{{- $token := get (include "flotilla.credentials" . | fromJson) "admin.token" }}
---
apiVersion: v1
kind: Secret
metadata:
  name: {{ $name }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "flotilla.labels" (list . "credentials") | nindent 4 }}
data:
  kubeconfig: {{ include "flotilla.kubeconfig" (list .Values.gateway.url $authority "admin" (dict "token" $token)) | b64enc | quote }}
{{- end }}
{{- end }}
