# Build the image from the project's Dockerfile, and push it where the cluster can pull it.
image:
  repository: flotilla
  tag: "" # The chart's appVersion if empty.
  digest: "" # Such as sha256:…, which then decides.
  pullPolicy: IfNotPresent
imagePullSecrets: []

# One replica leads; the others keep their caches warm and take over.
replicas: 2
# Spring properties, such as flotilla.cluster-failure-threshold: 30s
# A new hub gets the DeletionBudget "default", unless flotilla.initial-deletion-budget is false here.
properties: {}
env: []
# For Flotilla's pods. Each part of the hub takes these two as well.
extraVolumes: []
extraVolumeMounts: []
resources:
  requests: {cpu: 500m, memory: 1Gi}
  limits: {memory: 2Gi}
# Each service also takes loadBalancerSourceRanges.
service:
  type: ClusterIP
  port: 8080
  annotations: {}
# Serves clusters/proxy, and passes all else to the hub. It has the admin port's certificate.
gateway:
  enabled: true
  # The address in its kubeconfig and in the chart's certificate. This one suits kubectl port-forward.
  url: https://127.0.0.1:8443
  service:
    type: ClusterIP
    port: 8443
    annotations: {}
# The admin port's certificate. The chart issues one, on the terms of hub.certificates, unless you name a Secret.
tls:
  # With the keys tls.crt, tls.key and, for the ServiceMonitor, ca.crt.
  secretName: ""
  # More DNS names for the one that the chart issues.
  extraNames: []
podDisruptionBudget:
  enabled: true
  maxUnavailable: 1

# These apply to every pod of the chart.
nodeSelector: {}
tolerations: []
priorityClassName: ""
clusterDomain: cluster.local
# So do these, unless a part of the hub sets its own. Null takes a default's key away.
podAnnotations: {}
podLabels: {}
affinity: {}
# If empty, each part's pods are spread over nodes.
topologySpreadConstraints: []
podSecurityContext:
  runAsNonRoot: true
  runAsUser: 65532
  runAsGroup: 65532
  fsGroup: 65532
  fsGroupChangePolicy: OnRootMismatch
  seccompProfile: {type: RuntimeDefault}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: {drop: [ALL]}

# Only the hub's own pods may reach etcd.
networkPolicy:
  enabled: true
  # Who may reach the API server, Flotilla and etcd's metrics, as a NetworkPolicy's peers. Anyone if empty.
  from: []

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
    # helm, certManager or existing. Tools that only run helm template need one of the last two.
    source: helm
    # Raise to revoke Flotilla's identity, and to issue new certificates and tokens from the same authorities.
    generation: 1
    # Raise to replace the authorities and the service-account key as well.
    authorityGeneration: 1
    validDays: 1095
    # An upgrade this close to their end issues new ones.
    renewBeforeDays: 90
  encryption:
    # A Secret whose key encryption.yaml is an EncryptionConfiguration. If empty, it is NAME-encryption.
    secretName: ""
  snapshots:
    enabled: true
    schedule: "0 * * * *"
    keep: 48
    # A claim of your own, in place of the one that the chart makes.
    existingClaim: ""
    storage:
      size: 20Gi
      className: ""
  etcd:
    image: registry.k8s.io/etcd:3.6.5-0
    # 0 is as many as are installed, and 3 in a new install.
    members: 0
    # Only while you add or remove members, as docs/recovery.md describes.
    resizing: false
    # A file on the snapshots' volume, to fill one empty member from.
    restore: ""
    # With endpoints, the chart installs no etcd and takes no snapshots.
    external:
      endpoints: []
      # With the keys ca.crt, tls.crt and tls.key.
      secretName: ""
    storage:
      size: 10Gi
      className: "" # The cluster's default if empty.
    extraArgs: []
    resources:
      requests: {cpu: 250m, memory: 512Mi}
      limits: {memory: 4Gi}
  apiServer:
    image: registry.k8s.io/kube-apiserver:v1.34.3
    replicas: 2
    # An audit Policy's fields, such as rules. The events go to the standard output.
    auditPolicy: {}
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
