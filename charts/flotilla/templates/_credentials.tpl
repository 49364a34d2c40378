{{/*
The hub's keys, certificates and tokens as JSON. They are read back from the release's Secret and made anew only when
due. The result is kept in .Values, the one map that all templates share, so that each of them sees the same keys.
*/}}
{{- define "flotilla.credentials" -}}
{{- if not (hasKey .Values "issuedCredentials") -}}
  {{- $name := include "flotilla.name" . -}}
  {{- $settings := .Values.hub.certificates -}}
  {{- if ge (int $settings.renewBeforeDays) (int $settings.validDays) -}}
    {{- fail "hub.certificates.renewBeforeDays must be less than validDays" -}}
  {{- end -}}
  {{- $held := dict -}}
  {{- range $key, $value := (lookup "v1" "Secret" .Release.Namespace (printf "%s-authority" $name)).data -}}
    {{- $_ := set $held $key (b64dec $value) -}}
  {{- end -}}

  {{/* etcd has an authority of its own, or any client of the hub could read the store directly. */}}
  {{- if ne (get $held "authority-generation") (toString $settings.authorityGeneration) -}}
    {{- $held = dict "authority-generation" (toString $settings.authorityGeneration) -}}
    {{- $_ := set $held "service-accounts.key" (genPrivateKey "ecdsa") -}}
    {{- range $authority := list "hub-ca" "etcd-ca" -}}
      {{- include "flotilla.hold" (list $held $authority (genCA (printf "%s-%s" $name $authority) 7300)) -}}
    {{- end -}}
  {{- end -}}

  {{- $leaves := include "flotilla.leaves" . | fromJson -}}
  {{- $request := toJson (dict "generation" $settings.generation "days" $settings.validDays "names" $leaves.apiserver.names) -}}
  {{- $now := now | unixEpoch | int64 -}}
  {{- $expiring := ge (add $now (mul $settings.renewBeforeDays 86400)) (get $held "expires" | int64) -}}

  {{- $due := or $expiring (ne (get $held "request") $request) -}}

  {{- if or $due (ne (get $held "leaves") (toJson $leaves)) -}}
    {{- $_ := set $held "leaves" (toJson $leaves) -}}
    {{- $_ := set $held "expires" (add $now (mul $settings.validDays 86400) | toString) -}}
    {{- range $leaf, $wanted := $leaves -}}
      {{- $names := include "flotilla.sortedNames" $wanted.names | fromJson -}}
      {{- $authority := buildCustomCert (get $held (printf "%s.crt" $wanted.authority) | b64enc) (get $held (printf "%s.key" $wanted.authority) | b64enc) -}}
      {{- include "flotilla.hold" (list $held $leaf (genSignedCert $wanted.user $names.ipAddresses $names.dnsNames (int $settings.validDays) $authority)) -}}
    {{- end -}}
  {{- end -}}
  {{- if $due -}}
    {{- $_ := set $held "request" $request -}}
    {{/* Tokens, since Helm cannot put a group into a certificate. Unlike certificates, they are revoked by rotation. */}}
    {{- range $user := list "admin" "metrics" -}}
      {{- $_ := set $held (printf "%s.token" $user) (randAlphaNum 48) -}}
    {{- end -}}
  {{- end -}}
  {{- $_ := unset $held "flotilla.token" -}}
  {{- $_ := set .Values "issuedCredentials" $held -}}
{{- end -}}
{{- toJson .Values.issuedCredentials -}}
{{- end }}

{{/* Takes a list of the credentials, a name and the certificate to store under it. */}}
{{- define "flotilla.hold" -}}
{{- $_ := set (first .) (printf "%s.crt" (index . 1)) (last .).Cert -}}
{{- $_ := set (first .) (printf "%s.key" (index . 1)) (last .).Key -}}
{{- end }}

{{/* The admin port's certificate as a Secret's data, kept and renewed like the hub's, which an existing hub lacks. */}}
{{- define "flotilla.adminCertificate" -}}
{{- if not (hasKey .Values "issuedAdminCertificate") -}}
  {{- $name := include "flotilla.name" . -}}
  {{- $settings := .Values.hub.certificates -}}
  {{- $names := include "flotilla.sortedNames" (include "flotilla.adminNames" . | fromJsonArray) | fromJson -}}
  {{- $hosts := $names.dnsNames -}}
  {{- $addresses := $names.ipAddresses -}}
  {{- $request := toJson (list $settings.generation $settings.authorityGeneration $settings.validDays $hosts $addresses) | b64enc -}}
  {{- $held := (lookup "v1" "Secret" .Release.Namespace (printf "%s-tls" $name)).data | default dict -}}
  {{- $now := now | unixEpoch | int64 -}}
  {{- $expiring := ge (add $now (mul $settings.renewBeforeDays 86400)) (get $held "expires" | b64dec | int64) -}}
  {{- if or $expiring (ne (get $held "request") $request) -}}
    {{- $authority := genCA (printf "%s-admin-ca" $name) (int $settings.validDays) -}}
    {{- $issued := genSignedCert $name $addresses $hosts (int $settings.validDays) $authority -}}
    {{- $held = dict "request" $request "expires" (add $now (mul $settings.validDays 86400) | toString | b64enc) -}}
    {{- $_ := set $held "ca.crt" (b64enc $authority.Cert) -}}
    {{- $_ := set $held "tls.crt" (b64enc $issued.Cert) -}}
    {{- $_ := set $held "tls.key" (b64enc $issued.Key) -}}
  {{- end -}}
  {{- $_ := set .Values "issuedAdminCertificate" $held -}}
{{- end -}}
{{- toJson .Values.issuedAdminCertificate -}}
{{- end }}

{{/* The files that the API server reads only at its start, as JSON. */}}
{{- define "flotilla.apiServerFiles" -}}
{{- /* A chart cannot create RBAC objects on the hub that it installs, so these rights come from a file. */ -}}
{{- $user := include "flotilla.user" . -}}
{{- $policies := list -}}
{{- range list
      (dict "user" $user "apiGroup" "*" "namespace" "*" "resource" "*" "nonResourcePath" "*")
      (dict "user" "flotilla-metrics" "nonResourcePath" "/actuator/prometheus" "readonly" true) -}}
  {{- $policies = append $policies (toJson (dict "apiVersion" "abac.authorization.kubernetes.io/v1beta1" "kind" "Policy" "spec" .)) -}}
{{- end -}}
{{- $files := dict "policy.jsonl" (join "\n" $policies) -}}
{{- if eq .Values.hub.certificates.source "helm" -}}
  {{- $held := include "flotilla.credentials" . | fromJson -}}
  {{- $_ := set $files "tokens.csv" (printf "%s,admin,admin,system:masters\n%s,flotilla-metrics,flotilla-metrics" (get $held "admin.token") (get $held "metrics.token")) -}}
{{- end -}}
{{- with .Values.hub.apiServer.auditPolicy -}}
  {{- $_ := set $files "audit.json" (merge (dict "apiVersion" "audit.k8s.io/v1" "kind" "Policy") . | toJson) -}}
{{- end -}}
{{- toJson $files -}}
{{- end }}
