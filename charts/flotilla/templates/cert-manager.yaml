{{- if eq .Values.hub.certificates.source "certManager" }}
{{- $name := include "flotilla.name" . }}
{{- $settings := .Values.hub.certificates }}
{{- $lasting := dict "duration" "175200h" "privateKey" (dict "algorithm" "ECDSA" "rotationPolicy" "Never") }}
{{- $renewed := dict "duration" (printf "%dh" (mul $settings.validDays 24)) "renewBefore" (printf "%dh" (max 1 (mul $settings.renewBeforeDays 24)))
      "usages" (list "digital signature" "key encipherment" "server auth" "client auth") }}

{{- /* By the end of each Secret's name: its issuer, and the rest of its Certificate. */}}
{{- $certificates := dict "hub-ca" (list "self" (merge (dict "isCA" true "commonName" (printf "%s-hub-ca" $name)) $lasting)) }}
{{- if not .Values.tls.secretName }}
{{- $names := include "flotilla.sortedNames" (include "flotilla.adminNames" . | fromJsonArray) | fromJson }}
{{- $_ := set $certificates "tls" (list "hub-ca" (merge (dict "usages" (list "digital signature" "key encipherment" "server auth")) $names $renewed)) }}
{{- end }}
{{- if not .Values.existingHub.kubeconfigSecret }}
{{- $_ := set $certificates "etcd-ca" (list "self" (merge (dict "isCA" true "commonName" (printf "%s-etcd-ca" $name)) $lasting)) }}
{{- /* Only its key is used. */}}
{{- $_ := set $certificates "service-accounts" (list "self" (merge (dict "commonName" "service-accounts") $lasting)) }}
{{- $_ := set $certificates "admin-tls" (list "hub-ca" (merge (dict "commonName" "admin" "subject" (dict "organizations" (list "system:masters"))) $renewed)) }}
{{- range $leaf, $wanted := include "flotilla.leaves" . | fromJson }}
{{- $names := include "flotilla.sortedNames" $wanted.names | fromJson }}
{{- $_ := set $certificates (printf "%s-tls" $leaf) (list $wanted.authority (merge (dict "commonName" $wanted.user) $names $renewed)) }}
{{- end }}
{{- end }}

{{- range $issuer := list "self" "hub-ca" "etcd-ca" }}
{{- if or (eq $issuer "self") (hasKey $certificates $issuer) }}
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata: {{- include "flotilla.metadata" (list $ "credentials" (printf "%s-%s" $name $issuer)) | nindent 2 }}
spec: {{ ternary (dict "selfSigned" dict) (dict "ca" (dict "secretName" (printf "%s-%s" $name $issuer))) (eq $issuer "self") | toJson }}
{{- end }}
{{- end }}

{{- range $suffix, $wanted := $certificates }}
{{- $secret := printf "%s-%s" $name $suffix }}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata: {{- include "flotilla.metadata" (list $ "credentials" $secret) | nindent 2 }}
spec: {{ merge (dict "secretName" $secret "issuerRef" (dict "name" (printf "%s-%s" $name (first $wanted)))) (last $wanted) | toJson }}
{{- end }}
{{- end }}
