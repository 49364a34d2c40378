{{/* These take a list of the root context, a component's name and its own values, which go before the chart's. */}}
{{- define "flotilla.podMetadata" -}}
{{- $values := (first .).Values -}}
{{- $own := index . 2 -}}
{{- $selector := include "flotilla.selector" (slice . 0 2) | fromYaml -}}
labels: {{ merge $selector ($own.podLabels | default dict) ($values.podLabels | default dict) | toJson }}
{{- /* A fourth item is all that must restart the pod when it changes. Renewed certificates do not. */}}
{{- $checksum := dict "checksum/credentials" (list $values.hub.certificates.authorityGeneration $values.hub.certificates.source (slice . 3) | toJson | sha256sum) }}
annotations: {{ merge $checksum ($own.podAnnotations | default dict) ($values.podAnnotations | default dict) | toJson }}
{{- end }}

{{- define "flotilla.podSettings" -}}
{{- $values := (first .).Values -}}
{{- $own := index . 2 -}}
# No component talks to the cluster that hosts it.
automountServiceAccountToken: false
# A Service named flotilla would otherwise set FLOTILLA_* variables, which Spring reads as properties.
enableServiceLinks: false
securityContext: {{ $own.podSecurityContext | default $values.podSecurityContext | default dict | toJson }}
{{- $selector := dict "matchLabels" (include "flotilla.selector" (slice . 0 2) | fromYaml) }}
{{- $overNodes := dict "maxSkew" 1 "topologyKey" "kubernetes.io/hostname" "whenUnsatisfiable" "ScheduleAnyway" }}
topologySpreadConstraints:
  {{- range $own.topologySpreadConstraints | default $values.topologySpreadConstraints | default (list $overNodes) }}
  - {{ merge (deepCopy .) (ternary dict (dict "labelSelector" $selector) (hasKey . "labelSelector")) | toJson }}
  {{- end }}
{{- with $own.affinity | default $values.affinity }}
affinity: {{ toJson . }}
{{- end }}
{{- range $field := list "imagePullSecrets" "nodeSelector" "tolerations" "priorityClassName" }}
{{- with get $values $field }}
{{ $field }}: {{ toJson . }}
{{- end }}
{{- end }}
{{- end }}

{{- define "flotilla.confinement" -}}
{{- $context := (index . 2).securityContext | default (first .).Values.securityContext | default dict | deepCopy -}}
{{- if eq (index . 1) "apiserver" -}}
  {{- /* The image marks its program with this capability, and the kernel will not run it without. */ -}}
  {{- $context = merge $context (dict "capabilities" (dict "add" (list "NET_BIND_SERVICE"))) -}}
{{- end -}}
securityContext: {{ toJson $context }}
{{- end }}

{{/* These two take a list of a component's values, and a map of folders under /etc to the Secrets that fill them. */}}
{{- define "flotilla.mounts" -}}
{{- range $folder, $secret := last . }}
- {name: {{ $folder }}, mountPath: /etc/{{ $folder }}, readOnly: true}
{{- end }}
{{- range (first .).extraVolumeMounts }}
- {{ toJson . }}
{{- end }}
{{- end }}

{{- define "flotilla.volumes" -}}
{{- range $folder, $secret := last . }}
{{- /* 288 is 0440. */}}
- {name: {{ $folder }}, secret: {secretName: {{ quote $secret }}, defaultMode: 288}}
{{- end }}
{{- range (first .).extraVolumes }}
- {{ toJson . }}
{{- end }}
{{- end }}
