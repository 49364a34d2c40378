# Give one of these three.
# What `flotilla invite` printed. Keep it on upgrades: once spent, it still says where the hub is.
invitation: ""
# A Secret whose key "invitation" holds the same.
invitationSecret: ""
# A Secret whose key "kubeconfig" holds credentials for the hub that you look after yourself. It needs clusterName.
kubeconfigSecret: ""
clusterName: ""

# Build the image from the project's Dockerfile, and push it where the cluster can pull it.
image:
  repository: flotilla
  tag: "" # The chart's appVersion if empty.
  pullPolicy: IfNotPresent
imagePullSecrets: []

# One replica leads; any others stand by.
replicas: 1
# Spring properties, such as flotilla.cluster-status-update-frequency: 30s
properties: {}
env: []
resources:
  requests: {cpu: 100m, memory: 256Mi}
  limits: {memory: 1Gi}
nodeSelector: {}
tolerations: []
priorityClassName: ""

# Needs the Prometheus Operator.
podMonitor:
  enabled: false
  interval: 30s
  labels: {}
