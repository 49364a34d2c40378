{{- $name := include "flotilla.name" . }}
{{- $component := list . "control-plane" }}
{{- $existing := .Values.existingHub }}
{{ include "flotilla.service" (list . "control-plane" $name .Values.service "https") }}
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
      annotations:
        checksum/tls: {{ .Values.tls.secretName | default (include "flotilla.adminCertificate" .) | sha256sum | quote }}
        {{- if not $existing.kubeconfigSecret }}
        {{- include "flotilla.credentialsChecksum" . | nindent 8 }}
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
            - --server.ssl.certificate=/etc/tls/tls.crt
            - --server.ssl.certificate-private-key=/etc/tls/tls.key
            {{- if .Values.gateway.enabled }}
            - --flotilla.gateway.port=8443
            - --flotilla.gateway.certificate=/etc/tls/tls.crt
            - --flotilla.gateway.private-key=/etc/tls/tls.key
            {{- end }}
            {{- /* Even a single replica overlaps with its successor during an upgrade. */}}
            - --flotilla.leader-election.enabled=true
            {{- if not (hasKey .Values.properties "flotilla.initial-deletion-budget") }}
            {{- /* It acts only on a hub that Flotilla is new to, so an upgrade adds no budget. */}}
            - --flotilla.initial-deletion-budget=true
            {{- end }}
            {{- range $property, $value := .Values.properties }}
            {{- /* As text, Helm would write a large number with an exponent. */}}
            - {{ printf "--%s=%s" $property (ternary (toString $value) (toJson $value) (kindIs "string" $value)) | quote }}
            {{- end }}
          {{- with .Values.env }}
          env: {{- toYaml . | nindent 12 }}
          {{- end }}
          ports:
            - {name: https, containerPort: 8080}
            {{- if .Values.gateway.enabled }}
            - {name: gateway, containerPort: 8443}
            {{- end }}
          startupProbe:
            httpGet: &live {path: /actuator/health/liveness, port: https, scheme: HTTPS}
            periodSeconds: 2
            failureThreshold: 90
          livenessProbe:
            httpGet: *live
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /actuator/health/readiness, port: https, scheme: HTTPS}
            periodSeconds: 5
            timeoutSeconds: 5
          resources: {{- toYaml .Values.resources | nindent 12 }}
          {{- include "flotilla.confinement" list | nindent 10 }}
          volumeMounts:
            - {name: credentials, mountPath: /etc/credentials, readOnly: true}
            - {name: tls, mountPath: /etc/tls, readOnly: true}
            # Lua's native library is unpacked here.
            - {name: tmp, mountPath: /tmp}
      volumes:
        - name: credentials
          secret:
            secretName: {{ $existing.kubeconfigSecret | default (printf "%s-kubeconfig" $name) | quote }}
            defaultMode: 288 # 0440
        - name: tls
          secret:
            secretName: {{ .Values.tls.secretName | default (printf "%s-tls" $name) | quote }}
            defaultMode: 288
        - name: tmp
          emptyDir: {sizeLimit: 256Mi}
