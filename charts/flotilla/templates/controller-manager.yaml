{{- if not .Values.existingHub.kubeconfigSecret }}
{{- $name := printf "%s-controller-manager" (include "flotilla.name" .) }}
{{- $component := list . "controller-manager" }}
{{- $values := .Values.hub.controllerManager }}
{{- $pod := append $component $values }}
{{- $release := include "flotilla.name" . }}
{{- $secrets := dict
      "credentials" (printf "%s-kubeconfig" $release)
      "client" (printf "%s-tls" $name)
      "service-accounts" (printf "%s-service-accounts" $release) }}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ $name }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "flotilla.labels" $component | nindent 4 }}
spec:
  replicas: 1
  selector:
    matchLabels: {{- include "flotilla.selector" $component | nindent 6 }}
  template:
    metadata: {{- include "flotilla.podMetadata" $pod | nindent 6 }}
    spec:
      {{- include "flotilla.podSettings" $pod | nindent 6 }}
      containers:
        - name: kube-controller-manager
          image: {{ $values.image | quote }}
          command: [kube-controller-manager]
          args:
            - --bind-address=0.0.0.0
            - --secure-port=10257
            - --kubeconfig=/etc/credentials/kubeconfig
            # With workload controllers, the hub would try to run its templates itself.
            - --controllers=namespace,garbagecollector,serviceaccount-token,ttl-after-finished,clusterrole-aggregation
            - --use-service-account-credentials
            - --root-ca-file=/etc/client/ca.crt
            - --service-account-private-key-file=/etc/service-accounts/tls.key
            - --kube-api-qps=200
            - --kube-api-burst=300
            - --profiling=false
            {{- range $values.extraArgs }}
            - {{ quote . }}
            {{- end }}
          ports:
            - {name: https, containerPort: 10257}
          startupProbe:
            httpGet: &health {scheme: HTTPS, path: /healthz, port: https}
            periodSeconds: 2
            failureThreshold: 150
          livenessProbe:
            httpGet: *health
            timeoutSeconds: 15
            failureThreshold: 8
          resources: {{- toYaml $values.resources | nindent 12 }}
          {{- include "flotilla.confinement" $pod | nindent 10 }}
          volumeMounts: {{- include "flotilla.mounts" (list $values $secrets) | trim | nindent 12 }}
      volumes: {{- include "flotilla.volumes" (list $values $secrets) | trim | nindent 8 }}
{{- end }}
