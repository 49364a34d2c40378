# A hook, and the first of them, so that the migration has a policy too.
apiVersion: policy.karmada.io/v1alpha1
kind: PropagationPolicy
metadata:
  name: shop
  annotations:
    helm.sh/hook: pre-install
    helm.sh/hook-weight: "-1"
spec:
  resourceSelectors:
    - {apiVersion: apps/v1, kind: Deployment}
    - {apiVersion: apps/v1, kind: StatefulSet}
    - {apiVersion: batch/v1, kind: Job}
    - {apiVersion: policy/v1, kind: PodDisruptionBudget}
    - {apiVersion: v1, kind: Service}
  placement:
    clusterAffinity:
      clusterNames: [member1, member2]
    replicaScheduling:
      replicaSchedulingType: {{ .Values.scheduling }}
      {{- if eq .Values.scheduling "Divided" }}
      replicaDivisionPreference: Weighted
      {{- end }}
