apiVersion: v2
name: flotilla-agent
description: The agent by which a member cluster fetches its workloads from a Flotilla hub
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.27.0-0"
keywords: [multicluster, karmada]
