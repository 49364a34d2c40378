{{/* Short enough for the suffixes, and for the hash in a StatefulSet's revision label. */}}
{{- define "flotilla.name" -}}
{{- $name := ternary .Release.Name (printf "%s-flotilla" .Release.Name) (contains "flotilla" .Release.Name) -}}
{{- $name | trunc 44 | trimSuffix "-" -}}
{{- end }}

{{/* These three take a list of the root context and a component's name. */}}
{{- define "flotilla.selector" -}}
app.kubernetes.io/name: flotilla
app.kubernetes.io/instance: {{ (first .).Release.Name | quote }}
app.kubernetes.io/component: {{ last . }}
{{- end }}

{{- define "flotilla.labels" -}}
{{- $root := first . -}}
{{ include "flotilla.selector" . }}
app.kubernetes.io/version: {{ $root.Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ $root.Release.Service }}
{{- end }}

{{- define "flotilla.podSettings" -}}
{{- $values := (first .).Values -}}
# No component talks to the cluster that hosts it.
automountServiceAccountToken: false
# A Service named flotilla would otherwise set FLOTILLA_* variables, which Spring reads as properties.
enableServiceLinks: false
securityContext:
  runAsNonRoot: true
  runAsUser: 65532
  runAsGroup: 65532
  fsGroup: 65532
  fsGroupChangePolicy: OnRootMismatch
  seccompProfile:
    type: RuntimeDefault
topologySpreadConstraints:
  - maxSkew: 1
    topologyKey: kubernetes.io/hostname
    whenUnsatisfiable: ScheduleAnyway
    labelSelector:
      matchLabels: {{- include "flotilla.selector" . | nindent 8 }}
{{- range $field := list "imagePullSecrets" "nodeSelector" "tolerations" "priorityClassName" }}
{{- with get $values $field }}
{{ $field }}: {{ toJson . }}
{{- end }}
{{- end }}
{{- end }}

{{/* Takes the capabilities to keep. */}}
{{- define "flotilla.confinement" -}}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities:
    drop: [ALL]
    {{- with . }}
    add: {{ toJson . }}
    {{- end }}
{{- end }}

{{/* Takes a list of the server's URL, its authority's certificate, a user's name and that user's credentials. */}}
{{- define "flotilla.kubeconfig" -}}
apiVersion: v1
kind: Config
current-context: flotilla-hub
clusters:
  - name: flotilla-hub
    cluster:
      server: {{ index . 0 | quote }}
      certificate-authority-data: {{ index . 1 | b64enc }}
users:
  - name: {{ index . 2 }}
    user: {{ index . 3 | toJson }}
contexts:
  - name: flotilla-hub
    context:
      cluster: flotilla-hub
      user: {{ index . 2 }}
{{ end }}

{{/* Takes a list of the root context, a component's name, the Service's name, its values and its port's name. */}}
{{- define "flotilla.service" -}}
{{- $component := slice . 0 2 -}}
{{- $values := index . 3 -}}
apiVersion: v1
kind: Service
metadata:
  name: {{ index . 2 }}
  namespace: {{ (first .).Release.Namespace | quote }}
  labels: {{- include "flotilla.labels" $component | nindent 4 }}
  {{- with $values.annotations }}
  annotations: {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  type: {{ $values.type }}
  selector: {{- include "flotilla.selector" $component | nindent 4 }}
  ports:
    - {name: {{ last . }}, port: {{ $values.port }}, targetPort: {{ last . }}}
{{- end }}
