{{- if and (not .Values.existingHub.kubeconfigSecret) (not .Values.hub.encryption.secretName) (eq .Values.hub.certificates.source "helm") }}
{{- $name := printf "%s-encryption" (include "flotilla.name" .) }}
{{- $key := dict "secretbox" (dict "keys" (list (dict "name" "first" "secret" (randBytes 32)))) }}
{{- $kinds := list "secrets" "works.work.karmada.io" "templaterevisions.flotilla.dev"
      "overridepolicies.policy.karmada.io" "clusteroverridepolicies.policy.karmada.io" }}
{{- /* The second provider reads what was stored before there was a key. */}}
{{- $new := dict "apiVersion" "apiserver.config.k8s.io/v1" "kind" "EncryptionConfiguration"
      "resources" (list (dict "resources" $kinds "providers" (list $key (dict "identity" dict)))) }}
apiVersion: v1
kind: Secret
metadata:
  {{- include "flotilla.metadata" (list . "credentials" $name) | nindent 2 }}
  annotations:
    helm.sh/resource-policy: keep
# Without this very key, the hub and its snapshots cannot be read. So no tool may replace it with a new one.
immutable: true
data:
  encryption.yaml: {{ dig "data" "encryption.yaml" (toJson $new | b64enc) (lookup "v1" "Secret" .Release.Namespace $name) | quote }}
{{- end }}
