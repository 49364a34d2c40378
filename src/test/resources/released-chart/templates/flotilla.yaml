{{- $name := include "flotilla.name" . }}
{{- $component := list . "control-plane" }}
{{- $existing := .Values.existingHub }}
{{ include "flotilla.service" (list . "control-plane" $name .Values.service "http") }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ $name }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "flotilla.labels" $component | nindent 4 }}
spec:
  replicas: {{ .Values.replicas }}
  selector:
    matchLabels: {{- include "flotilla.selector" $component | nindent 6 }}
  template:
    metadata:
      labels: {{- include "flotilla.selector" $component | nindent 8 }}
      {{- if not $existing.kubeconfigSecret }}
      annotations: {{- include "flotilla.credentialsChecksum" . | nindent 8 }}
      {{- end }}
    spec:
      {{- include "flotilla.podSettings" $component | nindent 6 }}
      containers:
        - name: flotilla
          image: "{{ .Values.image.repository }}:{{ .Values.image.tag | default .Chart.AppVersion }}"
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args:
            - serve
            - --kubeconfig=/etc/credentials/{{ if $existing.kubeconfigSecret }}{{ $existing.key }}{{ else }}kubeconfig{{ end }}
            - --server.address=0.0.0.0
            - --server.port=8080
            {{- /* Even a single replica overlaps with its successor during an upgrade. */}}
            - --flotilla.leader-election.enabled=true
            {{- range $property, $value := .Values.properties }}
            {{- /* As text, Helm would write a large number with an exponent. */}}
            - {{ printf "--%s=%s" $property (ternary (toString $value) (toJson $value) (kindIs "string" $value)) | quote }}
            {{- end }}
          {{- with .Values.env }}
          env: {{- toYaml . | nindent 12 }}
          {{- end }}
          ports:
            - {name: http, containerPort: 8080}
          startupProbe:
            httpGet: &live {path: /actuator/health/liveness, port: http}
            periodSeconds: 2
            failureThreshold: 90
          livenessProbe:
            httpGet: *live
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /actuator/health/readiness, port: http}
            periodSeconds: 5
            timeoutSeconds: 5
          resources: {{- toYaml .Values.resources | nindent 12 }}
          {{- include "flotilla.confinement" list | nindent 10 }}
          volumeMounts:
            - {name: credentials, mountPath: /etc/credentials, readOnly: true}
            # Lua's native library is unpacked here.
            - {name: tmp, mountPath: /tmp}
      volumes:
        - name: credentials
          secret:
            secretName: {{ $existing.kubeconfigSecret | default (printf "%s-kubeconfig" $name) | quote }}
            defaultMode: 288 # 0440
        - name: tmp
          emptyDir: {sizeLimit: 256Mi}
