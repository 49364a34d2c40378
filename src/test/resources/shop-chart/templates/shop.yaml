apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  replicas: 2
  # Short only where the rollout is meant to fail, so that a slow machine fails no other.
  progressDeadlineSeconds: {{ if hasSuffix ":broken" .Values.image }}2{{ else }}600{{ end }}
  selector:
    matchLabels: {app: web}
  template:
    metadata:
      labels: {app: web}
    spec:
      containers: [{name: web, image: {{ .Values.image | quote }}}]
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: cache
spec:
  replicas: 2
  serviceName: web
  selector:
    matchLabels: {app: cache}
  template:
    metadata:
      labels: {app: cache}
    spec:
      containers: [{name: cache, image: "redis:7"}]
---
apiVersion: v1
kind: Service
metadata:
  name: web
spec:
  selector: {app: web}
  ports: [{port: 80}]
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: web
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app: web}
