{{- if not .Values.existingHub.kubeconfigSecret }}
{{- $name := printf "%s-apiserver" (include "flotilla.name" .) }}
{{- $component := list . "apiserver" }}
{{- $values := .Values.hub.apiServer }}
{{ include "flotilla.service" (list . "apiserver" $name $values.service "https") }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ $name }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "flotilla.labels" $component | nindent 4 }}
spec:
  replicas: {{ $values.replicas }}
  selector:
    matchLabels: {{- include "flotilla.selector" $component | nindent 6 }}
  template:
    metadata:
      labels: {{- include "flotilla.selector" $component | nindent 8 }}
      annotations: {{- include "flotilla.credentialsChecksum" . | nindent 8 }}
    spec:
      {{- include "flotilla.podSettings" $component | nindent 6 }}
      containers:
        - name: kube-apiserver
          image: {{ $values.image | quote }}
          command: [kube-apiserver]
          args:
            - --bind-address=0.0.0.0
            - --secure-port=6443
            - --etcd-servers=https://{{ include "flotilla.name" . }}-etcd.{{ .Release.Namespace }}.svc:2379
            - --etcd-cafile=/etc/credentials/etcd-ca.crt
            - --etcd-certfile=/etc/credentials/etcd-client.crt
            - --etcd-keyfile=/etc/credentials/etcd-client.key
            - --tls-cert-file=/etc/credentials/apiserver.crt
            - --tls-private-key-file=/etc/credentials/apiserver.key
            - --client-ca-file=/etc/credentials/hub-ca.crt
            - --token-auth-file=/etc/credentials/tokens.csv
            - --authorization-mode=RBAC,ABAC
            - --authorization-policy-file=/etc/credentials/policy.jsonl
            - --service-account-issuer=https://{{ $name }}.{{ .Release.Namespace }}.svc
            - --service-account-key-file=/etc/credentials/service-accounts.key
            - --service-account-signing-key-file=/etc/credentials/service-accounts.key
            - --service-cluster-ip-range=10.96.0.0/12
            - --endpoint-reconciler-type=none
            # The hub only stores templates. What they may do is for the members to decide.
            - --allow-privileged
            - --disable-admission-plugins=ServiceAccount,StorageObjectInUseProtection
            - --shutdown-delay-duration=5s
            - --shutdown-watch-termination-grace-period=10s
            - --profiling=false
            {{- range $values.extraArgs }}
            - {{ quote . }}
            {{- end }}
          ports:
            - {name: https, containerPort: 6443}
          # Restarting the API server does nothing for an etcd that is away.
          startupProbe:
            httpGet: &live {scheme: HTTPS, path: "/livez?exclude=etcd", port: https}
            periodSeconds: 2
            failureThreshold: 150
          livenessProbe:
            httpGet: *live
            timeoutSeconds: 15
            failureThreshold: 8
          readinessProbe:
            httpGet: {scheme: HTTPS, path: /readyz, port: https}
            periodSeconds: 5
            timeoutSeconds: 15
          resources: {{- toYaml $values.resources | nindent 12 }}
          # The image marks its program with this capability, and the kernel will not run it without.
          {{- include "flotilla.confinement" (list "NET_BIND_SERVICE") | nindent 10 }}
          volumeMounts:
            - {name: credentials, mountPath: /etc/credentials, readOnly: true}
      volumes:
        - name: credentials
          secret:
            secretName: {{ $name }}
            defaultMode: 288 # 0440
{{- end }}
