{{- $name := include "flotilla.name" . }}
{{- $component := list . "control-plane" }}
{{- $existing := .Values.existingHub }}
{{- $pod := append $component .Values }}
{{- $secrets := dict
      "credentials" ($existing.kubeconfigSecret | default (printf "%s-kubeconfig" $name))
      "tls" (.Values.tls.secretName | default (printf "%s-tls" $name)) }}
{{- if not $existing.kubeconfigSecret }}
{{- $_ := set $secrets "client" (printf "%s-client-tls" $name) }}
{{- end }}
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
    metadata: {{- include "flotilla.podMetadata" (append $pod (include "flotilla.user" .)) | nindent 6 }}
    spec:
      {{- include "flotilla.podSettings" $pod | nindent 6 }}
      containers:
        - name: flotilla
          image: {{ include "flotilla.image" . | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args:
            - serve
            - --kubeconfig=/etc/credentials/{{ if $existing.kubeconfigSecret }}{{ $existing.key }}{{ else }}kubeconfig{{ end }}
            - --server.address=0.0.0.0
            - --server.port=8080
            - --server.ssl.bundle=admin
            - --spring.ssl.bundle.pem.admin.keystore.certificate=/etc/tls/tls.crt
            - --spring.ssl.bundle.pem.admin.keystore.private-key=/etc/tls/tls.key
            - --spring.ssl.bundle.pem.admin.reload-on-update=true
            {{- if include "flotilla.hasSnapshots" . }}
            - --flotilla.expect-snapshots=true
            {{- end }}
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
          {{- include "flotilla.confinement" $pod | nindent 10 }}
          volumeMounts:
            {{- include "flotilla.mounts" (list .Values $secrets) | trim | nindent 12 }}
            # Lua's native library is unpacked here.
            - {name: tmp, mountPath: /tmp}
      volumes:
        {{- include "flotilla.volumes" (list .Values $secrets) | trim | nindent 8 }}
        - name: tmp
          emptyDir: {sizeLimit: 256Mi}
