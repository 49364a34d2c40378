{{- if not .Values.existingHub.kubeconfigSecret }}
{{- $name := printf "%s-apiserver" (include "flotilla.name" .) }}
{{- $component := list . "apiserver" }}
{{- $values := .Values.hub.apiServer }}
{{- $pod := append $component $values }}
{{- $release := include "flotilla.name" . }}
{{- $etcd := .Values.hub.etcd }}
{{- $secrets := dict
      "credentials" $name
      "tls" (printf "%s-tls" $name)
      "etcd" (printf "%s-etcd-client-tls" $release)
      "service-accounts" (printf "%s-service-accounts" $release)
      "encryption" (.Values.hub.encryption.secretName | default (printf "%s-encryption" $release)) }}
{{- $stores := $etcd.external.endpoints }}
{{- if $stores }}
{{- $_ := set $secrets "etcd" (required "hub.etcd.external.secretName must name the Secret of a client certificate" $etcd.external.secretName) }}
{{- else }}
{{- /* A member that is joining serves nothing yet. */}}
{{- range $member := until (ternary 1 (int (include "flotilla.etcdMembers" .)) $etcd.resizing) }}
{{- $stores = append $stores (printf "https://%s:2379" (include "flotilla.etcdHost" (list $ $member))) }}
{{- end }}
{{- end }}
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
    metadata: {{- include "flotilla.podMetadata" (append $pod (include "flotilla.apiServerFiles" .)) | nindent 6 }}
    spec:
      {{- include "flotilla.podSettings" $pod | nindent 6 }}
      containers:
        - name: kube-apiserver
          image: {{ $values.image | quote }}
          command: [kube-apiserver]
          args:
            - --bind-address=0.0.0.0
            - --secure-port=6443
            - --etcd-servers={{ join "," $stores }}
            - --etcd-cafile=/etc/etcd/ca.crt
            - --etcd-certfile=/etc/etcd/tls.crt
            - --etcd-keyfile=/etc/etcd/tls.key
            - --encryption-provider-config=/etc/encryption/encryption.yaml
            - --tls-cert-file=/etc/tls/tls.crt
            - --tls-private-key-file=/etc/tls/tls.key
            - --client-ca-file=/etc/tls/ca.crt
            {{- if eq .Values.hub.certificates.source "helm" }}
            - --token-auth-file=/etc/credentials/tokens.csv
            {{- end }}
            {{- if $values.auditPolicy }}
            - --audit-policy-file=/etc/credentials/audit.json
            - --audit-log-path=-
            {{- end }}
            - --authorization-mode=RBAC,ABAC
            - --authorization-policy-file=/etc/credentials/policy.jsonl
            - --service-account-issuer=https://{{ $name }}.{{ .Release.Namespace }}.svc
            - --service-account-key-file=/etc/service-accounts/tls.key
            - --service-account-signing-key-file=/etc/service-accounts/tls.key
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
          {{- include "flotilla.confinement" $pod | nindent 10 }}
          volumeMounts: {{- include "flotilla.mounts" (list $values $secrets) | trim | nindent 12 }}
      volumes: {{- include "flotilla.volumes" (list $values $secrets) | trim | nindent 8 }}
{{- end }}
