# What needs a container engine: the image, the k3s tests and the chart's pods.
name: containers
on:
  push:
    branches: [main]
  pull_request:
permissions:
  contents: read
jobs:
  k3s:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-java@v4
        with: {distribution: temurin, java-version: "25", cache: maven}
      - run: mvn -B -ntp -Pk3s verify
  chart:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: azure/setup-helm@v4
      - uses: helm/kind-action@v1
        with: {cluster_name: host}
      - run: docker build --tag flotilla:0.1.0 . && kind load docker-image flotilla:0.1.0 --name host
      - name: Install, and wait for the first snapshot
        run: >-
          helm install flotilla charts/flotilla --namespace flotilla --create-namespace
          --set replicas=1,resources.requests.cpu=100m,hub.apiServer.resources.requests.cpu=100m,hub.etcd.resources.requests.cpu=50m
          --wait --wait-for-jobs --timeout 10m
      - name: Write to the hub, with a member of its etcd gone
        run: |
          kubectl --namespace flotilla get secret flotilla-admin -o jsonpath='{.data.kubeconfig}' | base64 -d > hub.kubeconfig
          kubectl --namespace flotilla port-forward service/flotilla-apiserver 6443:https &
          kubectl --namespace flotilla delete pod flotilla-etcd-0
          timeout 60 sh -c 'until kubectl --kubeconfig=hub.kubeconfig apply -f config/samples/nginx.yaml; do sleep 2; done'
          kubectl --kubeconfig=hub.kubeconfig wait --for=create resourcebinding/nginx-deployment --timeout=60s
      - if: failure()
        run: kubectl --namespace flotilla describe pods && kubectl --namespace flotilla logs --selector app.kubernetes.io/name=flotilla --all-containers --prefix --tail=50
