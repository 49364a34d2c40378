{{- if not .Values.existingHub.kubeconfigSecret }}
{{- $name := printf "%s-etcd" (include "flotilla.name" .) }}
{{- $component := list . "etcd" }}
{{- $values := .Values.hub.etcd }}
apiVersion: v1
kind: Service
metadata:
  name: {{ $name }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "flotilla.labels" $component | nindent 4 }}
spec:
  selector: {{- include "flotilla.selector" $component | nindent 4 }}
  ports:
    - {name: client, port: 2379, targetPort: client}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: {{ $name }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "flotilla.labels" $component | nindent 4 }}
spec:
  serviceName: {{ $name }}
  replicas: 1
  selector:
    matchLabels: {{- include "flotilla.selector" $component | nindent 6 }}
  template:
    metadata:
      labels: {{- include "flotilla.selector" $component | nindent 8 }}
      annotations: {{- include "flotilla.credentialsChecksum" . | nindent 8 }}
    spec:
      {{- include "flotilla.podSettings" $component | nindent 6 }}
      containers:
        - name: etcd
          image: {{ $values.image | quote }}
          command: [etcd]
          args:
            - --data-dir=/var/lib/etcd/data
            - --listen-client-urls=https://0.0.0.0:2379
            - --advertise-client-urls=https://{{ $name }}.{{ .Release.Namespace }}.svc:2379
            - --listen-metrics-urls=http://0.0.0.0:2381
            - --listen-peer-urls=http://127.0.0.1:2380
            - --initial-advertise-peer-urls=http://127.0.0.1:2380
            - --initial-cluster=default=http://127.0.0.1:2380
            - --cert-file=/etc/credentials/etcd.crt
            - --key-file=/etc/credentials/etcd.key
            - --trusted-ca-file=/etc/credentials/etcd-ca.crt
            - --client-cert-auth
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
          {{- include "flotilla.confinement" list | nindent 10 }}
          volumeMounts:
            - {name: credentials, mountPath: /etc/credentials, readOnly: true}
            - {name: data, mountPath: /var/lib/etcd}
      volumes:
        - name: credentials
          secret:
            secretName: {{ $name }}
            defaultMode: 288 # 0440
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
