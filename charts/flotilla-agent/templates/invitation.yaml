{{- with .Values.invitation }}
apiVersion: v1
kind: Secret
metadata: {{- include "agent.metadata" $ | nindent 2 }}
data:
  invitation: {{ b64enc . | quote }}
{{- end }}
