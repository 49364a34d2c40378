apiVersion: v1
kind: ServiceAccount
metadata: {{- include "agent.metadata" . | nindent 2 }}
---
# The hub may send an object of any kind, roles included.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ printf "%s:%s" .Release.Namespace (include "agent.name" .) | quote }}
  labels: {{- include "agent.labels" . | nindent 4 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: cluster-admin
subjects:
  - kind: ServiceAccount
    name: {{ include "agent.name" . }}
    namespace: {{ .Release.Namespace | quote }}
