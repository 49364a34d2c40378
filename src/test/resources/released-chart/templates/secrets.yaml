{{- if not .Values.existingHub.kubeconfigSecret }}
{{- $name := include "flotilla.name" . }}
{{- $held := include "flotilla.credentials" . | fromJson }}
{{- $authority := get $held "hub-ca.crt" }}
{{- $url := printf "https://%s-apiserver.%s.svc:%v" $name .Release.Namespace .Values.hub.apiServer.service.port }}

{{- $tokens := list
      (printf "%s,admin,admin,system:masters" (get $held "admin.token"))
      (printf "%s,flotilla,flotilla,system:masters" (get $held "flotilla.token"))
      (printf "%s,flotilla-metrics,flotilla-metrics" (get $held "metrics.token")) }}
{{- /* A chart cannot create RBAC objects on the hub that it installs, so the scraper's one right comes from a file. */}}
{{- $scraping := dict "apiVersion" "abac.authorization.kubernetes.io/v1beta1" "kind" "Policy"
      "spec" (dict "user" "flotilla-metrics" "nonResourcePath" "/actuator/prometheus" "readonly" true) }}
{{- $apiServer := pick $held "hub-ca.crt" "apiserver.crt" "apiserver.key" "service-accounts.key"
      "etcd-ca.crt" "etcd-client.crt" "etcd-client.key" }}
{{- $_ := set $apiServer "tokens.csv" (join "\n" $tokens) }}
{{- $_ := set $apiServer "policy.jsonl" (toJson $scraping) }}

{{- $controllerUser := dict
      "client-certificate-data" (get $held "controller-manager.crt" | b64enc)
      "client-key-data" (get $held "controller-manager.key" | b64enc) }}
{{- $controllers := pick $held "hub-ca.crt" "service-accounts.key" }}
{{- $_ := set $controllers "kubeconfig" (include "flotilla.kubeconfig" (list $url $authority "controller-manager" $controllerUser)) }}

{{- $flotilla := list $url $authority "flotilla" (dict "token" (get $held "flotilla.token")) }}
{{- $admin := list .Values.hub.apiServer.url $authority "admin" (dict "token" (get $held "admin.token")) }}

{{- range $suffix, $files := dict
      "authority" $held
      "etcd" (pick $held "etcd-ca.crt" "etcd.crt" "etcd.key")
      "apiserver" $apiServer
      "controller-manager" $controllers
      "kubeconfig" (dict "kubeconfig" (include "flotilla.kubeconfig" $flotilla))
      "admin" (dict "kubeconfig" (include "flotilla.kubeconfig" $admin) "token" (get $held "admin.token"))
      "metrics" (dict "token" (get $held "metrics.token")) }}
---
apiVersion: v1
kind: Secret
metadata:
  name: {{ $name }}-{{ $suffix }}
  namespace: {{ $.Release.Namespace | quote }}
  labels: {{- include "flotilla.labels" (list $ "credentials") | nindent 4 }}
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
