{{- if include "flotilla.hasEtcd" . }}
{{- $name := printf "%s-etcd" (include "flotilla.name" .) }}
{{- $values := .Values.hub.etcd }}
{{- $component := list . "etcd" }}
{{- $pod := append $component $values }}
{{- $secrets := list $values (dict "credentials" (printf "%s-tls" $name)) }}
{{- $members := int (include "flotilla.etcdMembers" .) }}
{{- $peers := list }}
{{- range $member := until $members }}
{{- $peers = append $peers (printf "%s-%d=https://%s:2380" $name $member (include "flotilla.etcdHost" (list $ $member))) }}
apiVersion: v1
kind: Service
metadata: {{- include "flotilla.metadata" (list $ "etcd" (printf "%s-%d" $name $member)) | nindent 2 }}
spec:
  # A member checks that its peer's name leads to the address that it calls from, before either is ready.
  clusterIP: None
  publishNotReadyAddresses: true
  selector:
    statefulset.kubernetes.io/pod-name: {{ $name }}-{{ $member }}
  ports:
    - {name: client, port: 2379}
    - {name: peer, port: 2380}
---
{{- end }}
apiVersion: v1
kind: Service
metadata: {{- include "flotilla.metadata" (append $component $name) | nindent 2 }}
spec:
  selector: {{- include "flotilla.selector" $component | nindent 4 }}
  ports:
    - {name: client, port: 2379, targetPort: client}
---
# Read only by a member with no data. As arguments, these would restart the others whenever one is added.
apiVersion: v1
kind: ConfigMap
metadata: {{- include "flotilla.metadata" (append $component $name) | nindent 2 }}
data:
  ETCD_INITIAL_CLUSTER: {{ join "," $peers | quote }}
  ETCD_INITIAL_CLUSTER_STATE: {{ ternary "existing" "new" $values.resizing }}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {{- include "flotilla.metadata" (append $component $name) | nindent 2 }}
spec:
  serviceName: {{ $name }}
  replicas: {{ $members }}
  {{- /* One by one, the first of several would wait for a quorum for ever. The field cannot be changed. */}}
  {{- $order := dig "spec" "podManagementPolicy" "Parallel" (lookup "apps/v1" "StatefulSet" .Release.Namespace $name) }}
  {{- if and (gt $members 1) (ne $order "Parallel") }}
  {{- fail (printf "before etcd can grow, run: kubectl --namespace %s delete statefulset %s --cascade=orphan" .Release.Namespace $name) }}
  {{- end }}
  podManagementPolicy: {{ $order }}
  selector:
    matchLabels: {{- include "flotilla.selector" $component | nindent 6 }}
  template:
    metadata: {{- include "flotilla.podMetadata" $pod | nindent 6 }}
    spec:
      {{- include "flotilla.podSettings" $pod | nindent 6 }}
      {{- with $values.restore }}
      initContainers:
        # It refuses a volume that has data.
        - name: restore
          image: {{ $values.image | quote }}
          command: [etcdutl]
          args:
            - snapshot
            - restore
            - /snapshots/{{ . }}
            - --data-dir=/var/lib/etcd/data
            - --name={{ $name }}-0
            - --initial-cluster={{ first $peers }}
            - --initial-advertise-peer-urls=https://{{ include "flotilla.etcdHost" (list $ 0) }}:2380
            # So that no client takes the restored store for the one that it has watched.
            - --bump-revision=1000000000
            - --mark-compacted
          resources: {{- toYaml $values.resources | nindent 12 }}
          {{- include "flotilla.confinement" $pod | nindent 10 }}
          volumeMounts:
            - {name: data, mountPath: /var/lib/etcd}
            - {name: snapshots, mountPath: /snapshots, readOnly: true}
      {{- end }}
      containers:
        - name: etcd
          image: {{ $values.image | quote }}
          command: [etcd]
          env:
            - {name: MEMBER, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
          envFrom:
            - configMapRef: {name: {{ $name }} }
          args:
            - --name=$(MEMBER)
            - --data-dir=/var/lib/etcd/data
            - --listen-client-urls=https://0.0.0.0:2379
            - --advertise-client-urls=https://$(MEMBER).{{ .Release.Namespace }}.svc:2379
            - --listen-metrics-urls=http://0.0.0.0:2381
            - --listen-peer-urls=https://0.0.0.0:2380
            - --initial-advertise-peer-urls=https://$(MEMBER).{{ .Release.Namespace }}.svc:2380
            {{- range list "--" "--peer-" }}
            - {{ . }}cert-file=/etc/credentials/tls.crt
            - {{ . }}key-file=/etc/credentials/tls.key
            - {{ . }}trusted-ca-file=/etc/credentials/ca.crt
            - {{ . }}client-cert-auth
            {{- end }}
            - --quota-backend-bytes=8000000000
            {{- range $values.extraArgs }}
            - {{ quote . }}
            {{- end }}
          ports:
            - {name: client, containerPort: 2379}
            - {name: peer, containerPort: 2380}
            - {name: metrics, containerPort: 2381}
          # A full store still serves reads and deletions, which is how it is emptied.
          startupProbe:
            httpGet: &health {path: "/health?exclude=NOSPACE&serializable=true", port: metrics}
            periodSeconds: 2
            failureThreshold: 150
          livenessProbe:
            httpGet: *health
            timeoutSeconds: 15
            failureThreshold: 8
          readinessProbe:
            httpGet: *health
            timeoutSeconds: 15
          resources: {{- toYaml $values.resources | nindent 12 }}
          {{- include "flotilla.confinement" $pod | nindent 10 }}
          volumeMounts:
            {{- include "flotilla.mounts" $secrets | trim | nindent 12 }}
            - {name: data, mountPath: /var/lib/etcd}
      volumes:
        {{- include "flotilla.volumes" $secrets | trim | nindent 8 }}
        {{- if $values.restore }}
        - {name: snapshots, persistentVolumeClaim: {claimName: {{ include "flotilla.snapshotClaim" . | quote }} } }
        {{- end }}
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        {{- with $values.storage.className }}
        storageClassName: {{ quote . }}
        {{- end }}
        resources:
          requests:
            storage: {{ $values.storage.size }}
{{- end }}
