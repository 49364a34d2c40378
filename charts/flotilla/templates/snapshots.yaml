{{- define "flotilla.snapshotPod" -}}
{{- $name := include "flotilla.name" . -}}
{{- $pod := list . "snapshot" dict -}}
{{- $ofEtcd := dict "etcd" (printf "%s-etcd-client-tls" $name) -}}
{{- $ofHub := dict "credentials" (printf "%s-kubeconfig" $name) "client" (printf "%s-client-tls" $name) -}}
{{- $resources := dict "requests" (dict "cpu" "100m" "memory" "256Mi") "limits" (dict "memory" "1Gi") -}}
metadata: {{- include "flotilla.podMetadata" $pod | nindent 2 }}
spec:
  {{- include "flotilla.podSettings" $pod | nindent 2 }}
  restartPolicy: OnFailure
  initContainers:
    - name: save
      image: {{ .Values.hub.etcd.image | quote }}
      command: [etcdctl]
      args:
        - snapshot
        - save
        - /snapshots/new
        - --endpoints=https://{{ $name }}-etcd.{{ .Release.Namespace }}.svc:2379
        - --cacert=/etc/etcd/ca.crt
        - --cert=/etc/etcd/tls.crt
        - --key=/etc/etcd/tls.key
      resources: {{ toJson $resources }}
      {{- include "flotilla.confinement" $pod | nindent 6 }}
      volumeMounts:
        {{- include "flotilla.mounts" (list dict $ofEtcd) | trim | nindent 8 }}
        - {name: snapshots, mountPath: /snapshots}
  containers:
    - name: file
      image: {{ include "flotilla.image" . | quote }}
      imagePullPolicy: {{ .Values.image.pullPolicy }}
      args: [recovery, file-snapshot, /snapshots/new, --keep={{ .Values.hub.snapshots.keep }}, --kubeconfig=/etc/credentials/kubeconfig]
      resources: {{ toJson $resources }}
      {{- include "flotilla.confinement" $pod | nindent 6 }}
      volumeMounts:
        {{- include "flotilla.mounts" (list dict $ofHub) | trim | nindent 8 }}
        - {name: snapshots, mountPath: /snapshots}
        - {name: tmp, mountPath: /tmp}
  volumes:
    {{- include "flotilla.volumes" (list dict (merge dict $ofEtcd $ofHub)) | trim | nindent 4 }}
    - name: snapshots
      persistentVolumeClaim:
        claimName: {{ include "flotilla.snapshotClaim" . | quote }}
    - name: tmp
      emptyDir: {sizeLimit: 256Mi}
{{- end }}

{{- if include "flotilla.hasSnapshots" . }}
{{- $name := include "flotilla.name" . }}
{{- $values := .Values.hub.snapshots }}
{{- $pod := include "flotilla.snapshotPod" . }}
{{- if not $values.existingClaim }}
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  {{- include "flotilla.metadata" (list . "snapshot" (include "flotilla.snapshotClaim" .)) | nindent 2 }}
  annotations:
    helm.sh/resource-policy: keep
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
spec:
  accessModes: [ReadWriteOnce]
  {{- with $values.storage.className }}
  storageClassName: {{ quote . }}
  {{- end }}
  resources:
    requests:
      storage: {{ $values.storage.size }}
---
{{- end }}
apiVersion: batch/v1
kind: CronJob
metadata: {{- include "flotilla.metadata" (list . "snapshot" (printf "%s-backup" $name)) | nindent 2 }}
spec:
  schedule: {{ quote $values.schedule }}
  # A restore has the volume, and may be reading the oldest file.
  suspend: {{ ne .Values.hub.etcd.restore "" }}
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      activeDeadlineSeconds: 1800
      template: {{- $pod | nindent 8 }}
{{- if not .Values.hub.etcd.restore }}
---
# The first one is taken at once. A claim that no pod has used may stay unbound, and helm --wait would wait for it.
apiVersion: batch/v1
kind: Job
metadata: {{- include "flotilla.metadata" (list . "snapshot" (printf "%s-backup-%s" $name (sha256sum $pod | trunc 8))) | nindent 2 }}
spec:
  backoffLimit: 20
  template: {{- $pod | nindent 4 }}
{{- end }}
{{- end }}
