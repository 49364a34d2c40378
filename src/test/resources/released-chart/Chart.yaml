apiVersion: v2
name: flotilla
description: A Kubernetes multicluster control plane on Karmada's API, with a hub of its own or an existing one
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.27.0-0"
keywords: [multicluster, karmada]
