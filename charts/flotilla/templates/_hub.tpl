{{/* Flotilla's user on the chart's hub. The API server gives its rights to this name alone. */}}
{{- define "flotilla.user" -}}
flotilla-{{ .Values.hub.certificates.generation }}
{{- end }}

{{/* These two give "true" or nothing. */}}
{{- define "flotilla.hasEtcd" -}}
{{- if not (or .Values.existingHub.kubeconfigSecret .Values.hub.etcd.external.endpoints) }}true{{ end -}}
{{- end }}

{{- define "flotilla.hasSnapshots" -}}
{{- if and (include "flotilla.hasEtcd" .) .Values.hub.snapshots.enabled }}true{{ end -}}
{{- end }}

{{- define "flotilla.snapshotClaim" -}}
{{- .Values.hub.snapshots.existingClaim | default (printf "%s-snapshots" (include "flotilla.name" .)) -}}
{{- end }}

{{/* How many members etcd has. New ones that did not join the old would outvote them, with an empty store. */}}
{{- define "flotilla.etcdMembers" -}}
{{- $name := printf "%s-etcd" (include "flotilla.name" .) -}}
{{- $values := .Values.hub.etcd -}}
{{- $installed := 0 -}}
{{- range $member := until 3 -}}
  {{- if lookup "v1" "PersistentVolumeClaim" $.Release.Namespace (printf "data-%s-%d" $name $member) -}}
    {{- $installed = add1 $member -}}
  {{- end -}}
{{- end -}}
{{- with lookup "apps/v1" "StatefulSet" .Release.Namespace $name -}}
  {{- $installed = .spec.replicas | default $installed -}}
{{- end -}}
{{- $members := int ($values.members | default $installed | default 3) -}}
{{- if and $installed (ne $members (int $installed)) (not $values.resizing) -}}
  {{- fail (printf "etcd has %v members, not %d: change that only with hub.etcd.resizing, as docs/recovery.md describes" $installed $members) -}}
{{- end -}}
{{- if and $values.restore (ne $members 1) -}}
  {{- fail "hub.etcd.restore fills one member: set hub.etcd.members=1, and add the others afterwards" -}}
{{- end -}}
{{- $members -}}
{{- end }}

{{/* Takes a list of the root context and a member's number. */}}
{{- define "flotilla.etcdHost" -}}
{{ include "flotilla.name" (first .) }}-etcd-{{ last . }}.{{ (first .).Release.Namespace }}.svc
{{- end }}

{{/* The certificates of the hub's parts, as JSON: by the end of each Secret's name, its authority, user and names. */}}
{{- define "flotilla.leaves" -}}
{{- $name := include "flotilla.name" . -}}
{{- $service := printf "%s-apiserver.%s.svc" $name .Release.Namespace -}}
{{- $names := list "localhost" "127.0.0.1" (printf "%s-apiserver" $name) $service (printf "%s.%s" $service .Values.clusterDomain) -}}
{{- $names = append $names (urlParse .Values.hub.apiServer.url).hostname -}}
{{- $names = concat $names .Values.hub.apiServer.extraNames | uniq | sortAlpha -}}
{{- $etcd := list "localhost" "127.0.0.1" (printf "%s-etcd.%s.svc" $name .Release.Namespace) -}}
{{- range $member := until 3 -}}
  {{- $etcd = append $etcd (include "flotilla.etcdHost" (list $ $member)) -}}
{{- end -}}
{{- toJson (dict
      "apiserver" (dict "authority" "hub-ca" "user" "kube-apiserver" "names" $names)
      "controller-manager" (dict "authority" "hub-ca" "user" "system:kube-controller-manager" "names" list)
      "client" (dict "authority" "hub-ca" "user" (include "flotilla.user" .) "names" list)
      "etcd" (dict "authority" "etcd-ca" "user" "etcd" "names" $etcd)
      "etcd-client" (dict "authority" "etcd-ca" "user" "kube-apiserver" "names" list)) -}}
{{- end }}

{{/* The names of the admin port and the gateway, as JSON. */}}
{{- define "flotilla.adminNames" -}}
{{- $name := include "flotilla.name" . -}}
{{- $service := printf "%s.%s.svc" $name .Release.Namespace -}}
{{- $names := concat (list "localhost" "127.0.0.1" $name $service (printf "%s.%s" $service .Values.clusterDomain)) .Values.tls.extraNames -}}
{{- if .Values.gateway.enabled -}}
  {{- $gateway := printf "%s-gateway.%s.svc" $name .Release.Namespace -}}
  {{- $names = concat $names (list $gateway (printf "%s.%s" $gateway .Values.clusterDomain) (urlParse .Values.gateway.url).hostname) -}}
{{- end -}}
{{- uniq $names | toJson -}}
{{- end }}

{{/* Takes a list of names, and sorts them into JSON with cert-manager's keys. */}}
{{- define "flotilla.sortedNames" -}}
{{- $sorted := dict "dnsNames" list "ipAddresses" list -}}
{{- range . -}}
  {{- $sort := ternary "ipAddresses" "dnsNames" (regexMatch "^[0-9.]+$|:" .) -}}
  {{- $_ := set $sorted $sort (append (get $sorted $sort) .) -}}
{{- end -}}
{{- toJson $sorted -}}
{{- end }}
