{{- if .Values.networkPolicy.enabled }}
{{- $ours := dict "app.kubernetes.io/name" "flotilla" "app.kubernetes.io/instance" .Release.Name }}
{{- $from := .Values.networkPolicy.from }}
{{- if $from }}
{{- $from = append $from (dict "podSelector" (dict "matchLabels" $ours)) }}
{{- end }}

{{- /* For each component, the ports that networkPolicy.from may reach. */}}
{{- $open := dict "control-plane" (list 8080 8443) }}
{{- if not .Values.existingHub.kubeconfigSecret }}
{{- $_ := set $open "apiserver" (list 6443) }}
{{- $_ := set $open "controller-manager" (list 10257) }}
{{- end }}
{{- if include "flotilla.hasEtcd" . }}
{{- $_ := set $open "etcd" (list 2381) }}
{{- end }}

{{- range $component, $ports := $open }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {{- include "flotilla.metadata" (list $ $component (printf "%s-%s" (include "flotilla.name" $) $component)) | nindent 2 }}
spec:
  podSelector:
    matchLabels: {{- include "flotilla.selector" (list $ $component) | nindent 6 }}
  policyTypes: [Ingress]
  ingress:
    - ports:
        {{- range $ports }}
        - port: {{ . }}
        {{- end }}
      {{- with $from }}
      from: {{ toJson . }}
      {{- end }}
    {{- if eq $component "etcd" }}
    - ports: [{port: 2379}, {port: 2380}]
      from:
        - podSelector:
            matchLabels: {{ toJson $ours }}
            matchExpressions:
              - {key: app.kubernetes.io/component, operator: In, values: [apiserver, etcd, snapshot]}
    {{- end }}
{{- end }}
{{- end }}
