{{- if not .Values.existingHub.kubeconfigSecret }}
{{- $name := include "flotilla.name" . }}
{{- $url := printf "https://%s-apiserver.%s.svc:%v" $name .Release.Namespace .Values.hub.apiServer.service.port }}

{{- /* They name files, which their programs read again once those are renewed. */}}
{{- $files := dict "client-certificate" "/etc/client/tls.crt" "client-key" "/etc/client/tls.key" }}
{{- $secrets := dict
      "kubeconfig" (dict "kubeconfig" (include "flotilla.kubeconfig" (list $url "/etc/client/ca.crt" "client" $files)))
      "apiserver" (include "flotilla.apiServerFiles" . | fromJson) }}

{{- if eq .Values.hub.certificates.source "helm" }}
{{- $held := include "flotilla.credentials" . | fromJson }}
{{- $admin := list .Values.hub.apiServer.url (get $held "hub-ca.crt") "admin" (dict "token" (get $held "admin.token")) }}
{{- $_ := set $secrets "authority" $held }}
{{- $_ := set $secrets "admin" (dict "kubeconfig" (include "flotilla.kubeconfig" $admin) "token" (get $held "admin.token")) }}
{{- $_ := set $secrets "metrics" (dict "token" (get $held "metrics.token")) }}
{{- $_ := set $secrets "service-accounts" (dict "tls.key" (get $held "service-accounts.key")) }}
{{- range $leaf, $wanted := include "flotilla.leaves" . | fromJson }}
{{- $_ := set $secrets (printf "%s-tls" $leaf) (dict
      "ca.crt" (get $held (printf "%s.crt" $wanted.authority))
      "tls.crt" (get $held (printf "%s.crt" $leaf))
      "tls.key" (get $held (printf "%s.key" $leaf))) }}
{{- end }}
{{- end }}

{{- range $suffix, $files := $secrets }}
---
apiVersion: v1
kind: Secret
metadata:
  {{- include "flotilla.metadata" (list $ "credentials" (printf "%s-%s" $name $suffix)) | nindent 2 }}
  {{- if eq $suffix "authority" }}
  annotations:
    # It outlives an uninstall, like the etcd volume whose service-account tokens it signed.
    helm.sh/resource-policy: keep
  {{- end }}
data:
  {{- range $file, $content := $files }}
  {{ $file }}: {{ b64enc $content | quote }}
  {{- end }}
{{- end }}
{{- end }}
