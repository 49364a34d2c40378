{{- if ne (len (compact (list .Values.invitation .Values.invitationSecret .Values.kubeconfigSecret))) 1 }}
{{- fail "give exactly one of invitation, invitationSecret and kubeconfigSecret; `flotilla invite NAME` prints the command" }}
{{- end }}
apiVersion: apps/v1
kind: Deployment
metadata: {{- include "agent.metadata" . | nindent 2 }}
spec:
  replicas: {{ .Values.replicas }}
  selector:
    matchLabels: {{- include "agent.selector" . | nindent 6 }}
  template:
    metadata:
      labels: {{- include "agent.selector" . | nindent 8 }}
      annotations:
        checksum/invitation: {{ sha256sum .Values.invitation | quote }}
    spec:
      serviceAccountName: {{ include "agent.name" . }}
      # A Service named flotilla would otherwise set FLOTILLA_* variables, which Spring reads as properties.
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        seccompProfile:
          type: RuntimeDefault
      {{- range $field := list "imagePullSecrets" "nodeSelector" "tolerations" "priorityClassName" }}
      {{- with get $.Values $field }}
      {{ $field }}: {{ toJson . }}
      {{- end }}
      {{- end }}
      containers:
        - name: agent
          image: "{{ .Values.image.repository }}:{{ .Values.image.tag | default .Chart.AppVersion }}"
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          command: [java, "@/opt/flotilla/agent.options", -jar, /opt/flotilla/flotilla.jar]
          args:
            - agent
            {{- if .Values.kubeconfigSecret }}
            - --kubeconfig=/etc/hub/kubeconfig
            - {{ required "kubeconfigSecret needs clusterName" .Values.clusterName | printf "--cluster-name=%s" | quote }}
            {{- else }}
            - --invitation=/etc/hub/invitation
            {{- end }}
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
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - {name: hub, mountPath: /etc/hub, readOnly: true}
            # Lua's native library is unpacked here.
            - {name: tmp, mountPath: /tmp}
      volumes:
        - name: hub
          secret:
            secretName: {{ .Values.kubeconfigSecret | default .Values.invitationSecret | default (include "agent.name" .) | quote }}
            defaultMode: 288 # 0440
        - name: tmp
          emptyDir: {sizeLimit: 256Mi}
