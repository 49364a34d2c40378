{{- if not .Values.existingHub.kubeconfigSecret }}
{{- $name := printf "%s-controller-manager" (include "flotilla.name" .) }}
{{- $component := list . "controller-manager" }}
{{- $values := .Values.hub.controllerManager }}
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
    metadata:
      labels: {{- include "flotilla.selector" $component | nindent 8 }}
      annotations: {{- include "flotilla.credentialsChecksum" . | nindent 8 }}
    spec:
      {{- include "flotilla.podSettings" $component | nindent 6 }}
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
            - --root-ca-file=/etc/credentials/hub-ca.crt
            - --service-account-private-key-file=/etc/credentials/service-accounts.key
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
          {{- include "flotilla.confinement" list | nindent 10 }}
          volumeMounts:
            - {name: credentials, mountPath: /etc/credentials, readOnly: true}
      volumes:
        - name: credentials
          secret:
            secretName: {{ $name }}
            defaultMode: 288 # 0440
{{- end }}
