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

  {{- $service := printf "%s-apiserver.%s.svc" $name .Release.Namespace -}}
  {{- $names := list "localhost" "127.0.0.1" (printf "%s-apiserver" $name) $service -}}
  {{- $names = append $names (printf "%s.%s" $service .Values.clusterDomain) -}}
  {{- $names = append $names (urlParse .Values.hub.apiServer.url).hostname -}}
  {{- $names = concat $names .Values.hub.apiServer.extraNames | uniq | sortAlpha -}}
  {{- $request := toJson (dict "generation" $settings.generation "days" $settings.validDays "names" $names) -}}
  {{- $now := now | unixEpoch | int64 -}}
  {{- $expiring := ge (add $now (mul $settings.renewBeforeDays 86400)) (get $held "expires" | int64) -}}

  {{- if or $expiring (ne (get $held "request") $request) -}}
    {{- $_ := set $held "request" $request -}}
    {{- $_ := set $held "expires" (add $now (mul $settings.validDays 86400) | toString) -}}
    {{- $addresses := list -}}
    {{- $hosts := list -}}
    {{- range $names -}}
      {{- if regexMatch "^[0-9.]+$|:" . -}}
        {{- $addresses = append $addresses . -}}
      {{- else -}}
        {{- $hosts = append $hosts . -}}
      {{- end -}}
    {{- end -}}
    {{- $days := int $settings.validDays -}}
    {{- $hub := buildCustomCert (get $held "hub-ca.crt" | b64enc) (get $held "hub-ca.key" | b64enc) -}}
    {{- $etcd := buildCustomCert (get $held "etcd-ca.crt" | b64enc) (get $held "etcd-ca.key" | b64enc) -}}
    {{- $etcdHosts := list "localhost" (printf "%s-etcd.%s.svc" $name .Release.Namespace) -}}
    {{- range $leaf, $issued := dict
          "apiserver" (genSignedCert "kube-apiserver" $addresses $hosts $days $hub)
          "controller-manager" (genSignedCert "system:kube-controller-manager" nil nil $days $hub)
          "etcd" (genSignedCert "etcd" (list "127.0.0.1") $etcdHosts $days $etcd)
          "etcd-client" (genSignedCert "kube-apiserver" nil nil $days $etcd) -}}
      {{- include "flotilla.hold" (list $held $leaf $issued) -}}
    {{- end -}}
    {{/* Tokens, since Helm cannot put a group into a certificate. Unlike certificates, they are revoked by rotation. */}}
    {{- range $user := list "admin" "flotilla" "metrics" -}}
      {{- $_ := set $held (printf "%s.token" $user) (randAlphaNum 48) -}}
    {{- end -}}
  {{- end -}}
  {{- $_ := set .Values "issuedCredentials" $held -}}
{{- end -}}
{{- toJson .Values.issuedCredentials -}}
{{- end }}

{{/* Takes a list of the credentials, a name and the certificate to store under it. */}}
{{- define "flotilla.hold" -}}
{{- $_ := set (first .) (printf "%s.crt" (index . 1)) (last .).Cert -}}
{{- $_ := set (first .) (printf "%s.key" (index . 1)) (last .).Key -}}
{{- end }}

{{/* A pod annotation that restarts the pod when credentials have been issued anew. */}}
{{- define "flotilla.credentialsChecksum" -}}
checksum/credentials: {{ include "flotilla.credentials" . | sha256sum | quote }}
{{- end }}
