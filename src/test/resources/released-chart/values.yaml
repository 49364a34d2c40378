# Build the image from the project's Dockerfile, and push it where the cluster can pull it.
image:
  repository: flotilla
  tag: "" # The chart's appVersion if empty.
  pullPolicy: IfNotPresent
imagePullSecrets: []

# One replica leads; the others keep their caches warm and take over.
replicas: 2
# Spring properties, such as flotilla.cluster-failure-threshold: 30s
properties: {}
env: []
resources:
  requests: {cpu: 500m, memory: 1Gi}
  limits: {memory: 2Gi}
service:
  type: ClusterIP
  port: 8080
  annotations: {}
podDisruptionBudget:
  enabled: true
  maxUnavailable: 1

# These apply to every pod of the chart.
nodeSelector: {}
tolerations: []
priorityClassName: ""
clusterDomain: cluster.local

# Needs the Prometheus Operator.
serviceMonitor:
  enabled: false
  interval: 30s
  labels: {}
  # A Secret whose key "token" may get /actuator/prometheus on the hub. The chart's own hub comes with one.
  tokenSecret: ""

# Name a Secret that holds a hub's kubeconfig, and the chart installs no hub.
existingHub:
  kubeconfigSecret: ""
  key: kubeconfig

hub:
  certificates:
    # Raise to issue new certificates and tokens from the same authorities.
    generation: 1
    # Raise to replace the authorities and the service-account key as well.
    authorityGeneration: 1
    validDays: 1095
    # An upgrade this close to their end issues new ones.
    renewBeforeDays: 90
  etcd:
    image: registry.k8s.io/etcd:3.6.5-0
    storage:
      size: 10Gi
      className: "" # The cluster's default if empty.
    extraArgs: []
    resources:
      requests: {cpu: 250m, memory: 512Mi}
      limits: {memory: 4Gi}
  apiServer:
    image: registry.k8s.io/kube-apiserver:v1.34.3
    replicas: 1
    # The address in the administrator's kubeconfig. This one suits kubectl port-forward.
    url: https://127.0.0.1:6443
    # Further host names and addresses for its certificate.
    extraNames: []
    service:
      type: ClusterIP
      port: 6443
      annotations: {}
    extraArgs: []
    resources:
      requests: {cpu: 500m, memory: 1Gi}
      limits: {memory: 4Gi}
  controllerManager:
    image: registry.k8s.io/kube-controller-manager:v1.34.3
    extraArgs: []
    resources:
      requests: {cpu: 100m, memory: 256Mi}
      limits: {memory: 2Gi}
