# Tries each change to nginx in member1 first, and undoes it if it is not healthy there within 15 seconds.
apiVersion: flotilla.dev/v1alpha1
kind: RolloutPolicy
metadata:
  name: nginx
spec:
  resourceSelectors:
    - apiVersion: apps/v1
      kind: Deployment
      name: nginx
  stages:
    - name: canary
      clusters:
        clusterNames: [member1]
      soakSeconds: 5
    - name: production
      maxConcurrent: 1
  progressDeadlineSeconds: 15
