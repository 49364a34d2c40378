# Staging clusters run a newer image of the Deployment in nginx.yaml.
apiVersion: policy.karmada.io/v1alpha1
kind: OverridePolicy
metadata:
  name: nginx-staging
spec:
  resourceSelectors:
    - apiVersion: apps/v1
      kind: Deployment
      name: nginx
  overrideRules:
    - targetCluster:
        labelSelector:
          matchLabels:
            env: staging
      overriders:
        imageOverrider:
          - component: Tag
            operator: replace
            value: "1.29"
