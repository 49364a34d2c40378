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

{{/* The fields of an object's metadata. Takes a list of the root context, a component's name and the object's. */}}
{{- define "flotilla.metadata" -}}
name: {{ last . }}
namespace: {{ (first .).Release.Namespace | quote }}
labels: {{- include "flotilla.labels" (slice . 0 2) | nindent 2 }}
{{- end }}

{{- define "flotilla.image" -}}
{{- with .Values.image -}}
{{ .repository }}:{{ .tag | default $.Chart.AppVersion }}{{ with .digest }}@{{ . }}{{ end }}
{{- end -}}
{{- end }}

{{/* Takes a list of the server's URL, its authority's certificate or file, a user's name and that user's credentials. */}}
{{- define "flotilla.kubeconfig" -}}
apiVersion: v1
kind: Config
current-context: flotilla-hub
clusters:
  - name: flotilla-hub
    cluster:
      server: {{ index . 0 | quote }}
      {{- if hasPrefix "/" (index . 1) }}
      certificate-authority: {{ index . 1 }}
      {{- else }}
      certificate-authority-data: {{ index . 1 | b64enc }}
      {{- end }}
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
  {{- with $values.loadBalancerSourceRanges }}
  loadBalancerSourceRanges: {{ toJson . }}
  {{- end }}
  selector: {{- include "flotilla.selector" $component | nindent 4 }}
  ports:
    - {name: {{ last . }}, port: {{ $values.port }}, targetPort: {{ last . }}}
{{- end }}
