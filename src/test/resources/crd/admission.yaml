# Each document is one kind. A case's `object` is merged over the kind's `base`; a null removes a field.
# `refused` is the path of the field at fault; a case without it is valid.
# `says` is what the hub's message contains, where that is not the path. `only` marks a rule that one side lacks.
kinds: [PropagationPolicy, ClusterPropagationPolicy]
base: {spec: {resourceSelectors: [{apiVersion: apps/v1, kind: Deployment}]}}
cases:
- {rule: a selector is enough, object: {}}
- rule: a policy that uses every part
  object:
    spec:
      resourceSelectors: [{apiVersion: apps/v1, kind: Deployment, namespace: default, name: web}]
      preemption: Always
      propagateDeps: true
      activationPreference: Lazy
      schedulePriority: {priorityClassSource: KubePriorityClass, priorityClassName: high}
      suspension: {dispatching: false, dispatchingOnClusters: {clusterNames: [east]}}
      failover:
        application: {decisionConditions: {tolerationSeconds: 0}, gracePeriodSeconds: 1, statePreservation: {rules: [{aliasLabelName: example.com/id, jsonPath: "{.id}"}]}}
        cluster: {purgeMode: Directly}
      placement:
        clusterAffinities:
        - affinityName: main
          labelSelector: {matchLabels: {tier: ""}, matchExpressions: [{key: a, operator: Exists}, {key: b, operator: In, values: [c]}]}
          overflowAffinities: [{affinityName: spare, fieldSelector: {matchExpressions: [{key: zone, operator: NotIn, values: [z]}]}}]
        - {affinityName: rest}
        clusterTolerations: [{operator: Exists}, {key: k, operator: "", effect: NoExecute, tolerationSeconds: 5}]
        spreadConstraints: [{maxGroups: 2}, {spreadByField: region, minGroups: 2}, {spreadByLabel: rack}]
        replicaScheduling: {weightPreference: {dynamicWeight: AvailableReplicas}}
        workloadAffinity: {affinity: {groupByLabelKey: a}, antiAffinity: {groupByLabelKey: b}}
- rule: Aggregated allows overflow
  object: {spec: {placement: {replicaScheduling: {replicaDivisionPreference: Aggregated}, clusterAffinities: [{affinityName: a, exclude: [x], overflowAffinities: [{affinityName: b}]}]}}}
- rule: a ServiceImport implies propagateDeps
  object: {spec: {resourceSelectors: [{apiVersion: multicluster.x-k8s.io/v1alpha1, kind: ServiceImport}], failover: {application: {decisionConditions: {}}}}}
- {rule: no spec, object: {spec: null}, refused: spec}
- {rule: no selectors, object: {spec: {resourceSelectors: []}}, refused: spec.resourceSelectors}
- {rule: a selector without a kind, object: {spec: {resourceSelectors: [{apiVersion: v1}]}}, refused: "spec.resourceSelectors[0].kind"}
- {rule: preemption without names, object: {spec: {preemption: Always}}, refused: spec.preemption}
- {rule: an unknown mode, object: {spec: {conflictResolution: Merge}}, refused: spec.conflictResolution, only: hub}
- rule: both kinds of suspension
  object: {spec: {suspension: {dispatching: true, dispatchingOnClusters: {clusterNames: [east]}}}}
  refused: spec.suspension.dispatchingOnClusters
- rule: both kinds of affinity
  object: {spec: {placement: {clusterAffinity: {}, clusterAffinities: [{affinityName: a}]}}}
  refused: spec.placement.clusterAffinities
- rule: a repeated group name
  object: {spec: {placement: {clusterAffinities: [{affinityName: a}, {affinityName: a, exclude: [x]}]}}}
  refused: "spec.placement.clusterAffinities[1]"
- rule: a group name that is no label key
  object: {spec: {placement: {clusterAffinities: [{affinityName: a b}]}}}
  refused: "spec.placement.clusterAffinities[0].affinityName"
- rule: a long group name
  object: {spec: {placement: {clusterAffinities: [{affinityName: aaaaaaaaaabbbbbbbbbbccccccccccddd}]}}}
  refused: "spec.placement.clusterAffinities[0].affinityName"
- rule: overflow with static weights
  object: {spec: {placement: {replicaScheduling: {}, clusterAffinities: [{affinityName: a, exclude: [x], overflowAffinities: [{affinityName: b}]}]}}}
  refused: spec.placement.replicaScheduling
- rule: overflow from a group that selects nothing
  object: {spec: {placement: {replicaScheduling: {replicaDivisionPreference: Aggregated}, clusterAffinities: [{affinityName: a, overflowAffinities: [{affinityName: b}]}]}}}
  refused: "spec.placement.clusterAffinities[0].overflowAffinities"
- rule: overflow named like its group
  object: {spec: {placement: {replicaScheduling: {replicaDivisionPreference: Aggregated}, clusterAffinities: [{affinityName: a, exclude: [x], overflowAffinities: [{affinityName: a}]}]}}}
  refused: "spec.placement.clusterAffinities[0].overflowAffinities"
- rule: overflow groups of one name
  object: {spec: {placement: {replicaScheduling: {replicaDivisionPreference: Aggregated}, clusterAffinities: [{affinityName: a, exclude: [x], overflowAffinities: [{affinityName: b}, {affinityName: b}]}]}}}
  refused: "spec.placement.clusterAffinities[0].overflowAffinities[1]"
- rule: an unknown field
  object: {spec: {placement: {clusterAffinity: {fieldSelector: {matchExpressions: [{key: rack, operator: In, values: [a]}]}}}}}
  refused: "spec.placement.clusterAffinity.fieldSelector.matchExpressions[0].key"
- rule: a field test other than In and NotIn
  object: {spec: {placement: {clusterAffinity: {fieldSelector: {matchExpressions: [{key: zone, operator: Exists}]}}}}}
  refused: "spec.placement.clusterAffinity.fieldSelector.matchExpressions[0].operator"
- rule: In without values
  object: {spec: {placement: {clusterAffinity: {labelSelector: {matchExpressions: [{key: a, operator: In}]}}}}}
  refused: "spec.placement.clusterAffinity.labelSelector.matchExpressions[0].operator"
- rule: a label that nothing can have
  object: {spec: {placement: {clusterAffinity: {labelSelector: {matchLabels: {a: b c}}}}}}
  refused: spec.placement.clusterAffinity.labelSelector.matchLabels
  only: validation
- rule: a comparing toleration
  object: {spec: {placement: {clusterTolerations: [{key: a, operator: Gt, value: "1"}]}}}
  refused: "spec.placement.clusterTolerations[0].operator"
- rule: a weight of zero
  object: {spec: {placement: {replicaScheduling: {weightPreference: {staticWeightList: [{targetCluster: {}, weight: 0}]}}}}}
  refused: "spec.placement.replicaScheduling.weightPreference.staticWeightList[0].weight"
- rule: a weight for nobody
  object: {spec: {placement: {replicaScheduling: {weightPreference: {staticWeightList: [{weight: 1}]}}}}}
  refused: "spec.placement.replicaScheduling.weightPreference.staticWeightList[0].targetCluster"
- rule: one label both attracts and repels
  object: {spec: {placement: {workloadAffinity: {affinity: {groupByLabelKey: a}, antiAffinity: {groupByLabelKey: a}}}}}
  refused: spec.placement.workloadAffinity.antiAffinity
- rule: a grouping that is no label key
  object: {spec: {placement: {workloadAffinity: {affinity: {groupByLabelKey: a/b/c}}}}}
  refused: spec.placement.workloadAffinity.affinity.groupByLabelKey
- rule: spread by field and label at once
  object: {spec: {placement: {spreadConstraints: [{spreadByField: cluster, spreadByLabel: a}]}}}
  refused: "spec.placement.spreadConstraints[0].spreadByLabel"
- {rule: a negative bound, object: {spec: {placement: {spreadConstraints: [{minGroups: -1}]}}}, refused: "spec.placement.spreadConstraints[0].minGroups"}
- {rule: crossed bounds, object: {spec: {placement: {spreadConstraints: [{minGroups: 3, maxGroups: 2}]}}}, refused: "spec.placement.spreadConstraints[0].maxGroups"}
- {rule: a field twice by default, object: {spec: {placement: {spreadConstraints: [{maxGroups: 1}, {spreadByField: cluster}]}}}, refused: spec.placement.spreadConstraints}
- {rule: regions without clusters, object: {spec: {placement: {spreadConstraints: [{spreadByField: region}]}}}, refused: spec.placement.spreadConstraints}
- {rule: failover without dependencies, object: {spec: {failover: {application: {decisionConditions: {}}}}}, refused: spec.propagateDeps}
- rule: a negative toleration
  object: {spec: {propagateDeps: true, failover: {application: {decisionConditions: {tolerationSeconds: -1}}}}}
  refused: spec.failover.application.decisionConditions.tolerationSeconds
- rule: a grace period of zero
  object: {spec: {propagateDeps: true, failover: {application: {decisionConditions: {}, gracePeriodSeconds: 0}}}}
  refused: spec.failover.application.gracePeriodSeconds
- rule: a grace period without grace
  object: {spec: {propagateDeps: true, failover: {application: {decisionConditions: {}, purgeMode: Never, gracePeriodSeconds: 5}}}}
  refused: spec.failover.application.gracePeriodSeconds
- {rule: a cluster failover that never purges, object: {spec: {failover: {cluster: {purgeMode: Never}}}}, refused: spec.failover.cluster.purgeMode}
- rule: state under a bad label
  object: {spec: {failover: {cluster: {statePreservation: {rules: [{aliasLabelName: -a, jsonPath: "{.a}"}]}}}}}
  refused: "spec.failover.cluster.statePreservation.rules[0].aliasLabelName"
---
kinds: [PropagationPolicy, OverridePolicy]
base: {}
cases:
- rule: a selector for another namespace
  object: {spec: {resourceSelectors: [{apiVersion: v1, kind: Secret, namespace: other}]}}
  refused: "spec.resourceSelectors[0].namespace"
  says: "spec.resourceSelectors[].namespace"
---
kinds: [ClusterPropagationPolicy, ClusterOverridePolicy]
base: {}
cases:
- {rule: a selector for any namespace, object: {spec: {resourceSelectors: [{apiVersion: v1, kind: Secret, namespace: other}]}}}
---
kinds: [OverridePolicy, ClusterOverridePolicy]
base: {spec: {}}
cases:
- {rule: an empty spec, object: {}}
- rule: every overrider, beside the empty object that Go clients send
  object:
    spec:
      overriders: {}
      overrideRules:
      - targetCluster: {clusterNames: [east]}
        overriders:
          plaintext: [{path: /spec/replicas, operator: replace, value: 2}, {path: /a, operator: add, value: {b: [1]}}]
          imageOverrider: [{component: Tag, operator: replace, value: "2", predicate: {path: /spec/image}}]
          commandOverrider: [{containerName: a, operator: add, value: [x]}]
          argsOverrider: [{containerName: a, operator: remove, value: [x]}]
          labelsOverrider: [{operator: add, value: {example.com/a: ""}}]
          annotationsOverrider: [{operator: add, value: {Example.com/A: any text}}]
          fieldOverrider:
          - {fieldPath: /data/a, yaml: [{subPath: /a, operator: add, value: false}, {subPath: /b, operator: remove, value: null}]}
          - {fieldPath: /data/b, json: [{subPath: "", operator: replace, value: {}}]}
- {rule: the older form, object: {spec: {targetCluster: {}, overriders: {labelsOverrider: [{operator: add, value: {a: b}}]}}}}
- {rule: rules beside a target, object: {spec: {targetCluster: {}, overrideRules: [{overriders: {}}]}}, refused: spec.targetCluster}
- rule: rules beside overriders
  object: {spec: {overriders: {fieldOverrider: [{fieldPath: /a, json: [{subPath: /a, operator: remove}]}]}, overrideRules: [{overriders: {}}]}}
  refused: spec.overriders
- {rule: a rule without overriders, object: {spec: {overrideRules: [{}]}}, refused: "spec.overrideRules[0].overriders"}
- {rule: a patch without an operator, object: {spec: {overriders: {plaintext: [{path: /a}]}}}, refused: "spec.overriders.plaintext[0].operator"}
- rule: a bad field selector
  object: {spec: {overrideRules: [{overriders: {}, targetCluster: {fieldSelector: {matchExpressions: [{key: rack, operator: In}]}}}]}}
  refused: "spec.overrideRules[0].targetCluster.fieldSelector.matchExpressions[0].key"
- rule: a bad label key
  object: {spec: {overrideRules: [{overriders: {labelsOverrider: [{operator: add, value: {a b: c}}]}}]}}
  refused: "spec.overrideRules[0].overriders.labelsOverrider[0].value"
  says: "labelsOverrider[].value: every key"
- rule: a bad label value in the older form
  object: {spec: {overriders: {labelsOverrider: [{operator: add, value: {a: b c}}]}}}
  refused: "spec.overriders.labelsOverrider[0].value"
  says: "labelsOverrider[].value: every value"
- rule: a bad annotation key
  object: {spec: {overriders: {annotationsOverrider: [{operator: add, value: {a b: c}}]}}}
  refused: "spec.overriders.annotationsOverrider[0].value"
  says: "annotationsOverrider[].value"
- rule: an image path that is no pointer
  object: {spec: {overriders: {imageOverrider: [{component: Tag, operator: remove, predicate: {path: spec.image}}]}}}
  refused: "spec.overriders.imageOverrider[0].predicate.path"
- rule: a sub-path that is no pointer
  object: {spec: {overriders: {fieldOverrider: [{fieldPath: /a, json: [{subPath: a, operator: remove}]}]}}}
  refused: "spec.overriders.fieldOverrider[0].json[0].subPath"
- {rule: neither json nor yaml, object: {spec: {overriders: {fieldOverrider: [{fieldPath: /a}]}}}, refused: "spec.overriders.fieldOverrider[0]"}
- rule: add without a value
  object: {spec: {overriders: {fieldOverrider: [{fieldPath: /a, yaml: [{subPath: /a, operator: add}]}]}}}
  refused: "spec.overriders.fieldOverrider[0].yaml[0].value"
  says: "fieldOverrider[]: add and replace need a value"
- rule: remove with a value
  object: {spec: {overriders: {fieldOverrider: [{fieldPath: /a, json: [{subPath: /a, operator: remove, value: 1}]}]}}}
  refused: "spec.overriders.fieldOverrider[0].json[0].value"
  says: "remove takes none"
---
kinds: [Cluster]
base: {spec: {syncMode: Push}}
cases:
- {rule: a pull cluster needs no endpoint, object: {spec: {syncMode: Pull, apiEndpoint: "", zones: [""]}}}
- rule: a cluster that uses every part
  object:
    metadata: {name: aaaaaaaaaabbbbbbbbbbccccccccccddddddddddeeeeeeee}
    spec:
      apiEndpoint: "https://[2001:db8::1]:6443/k8s"
      proxyURL: socks5://user:word@proxy.example:1080
      secretRef: {namespace: a, name: b}
      provider: own
      region: eu-west_1
      zones: [a, b]
      taints: [{key: example.com/a, effect: NoSchedule}, {key: example.com/a, value: b, effect: NoExecute, timeAdded: "2026-01-01T00:00:00Z"}]
      resourceModels:
      - {grade: 5, ranges: [{name: memory, min: 16Gi, max: "9223372036854775807"}, {name: cpu, min: "2", max: "9223372036854775807"}]}
      - {grade: 0, ranges: [{name: cpu, min: 0, max: 1}, {name: memory, min: 0, max: 4Gi}]}
      - {grade: 1, ranges: [{name: cpu, min: 1000m, max: 2}, {name: memory, min: 4096Mi, max: 16Gi}]}
- {rule: a long name, object: {metadata: {name: aaaaaaaaaabbbbbbbbbbccccccccccddddddddddeeeeeeeee}}, refused: metadata.name}
- {rule: a name with a dot, object: {metadata: {name: a.b}}, refused: metadata.name}
- {rule: no mode, object: {spec: {syncMode: null}}, refused: spec.syncMode}
- {rule: an unknown mode, object: {spec: {syncMode: push}}, refused: spec.syncMode}
- {rule: an endpoint without a scheme, object: {spec: {apiEndpoint: "east.example:6443"}}, refused: spec.apiEndpoint}
- {rule: an endpoint with a user, object: {spec: {apiEndpoint: "https://me@east.example"}}, refused: spec.apiEndpoint}
- {rule: an endpoint with a query, object: {spec: {apiEndpoint: "https://east.example/?a"}}, refused: spec.apiEndpoint}
- {rule: half a secret reference, object: {spec: {secretRef: {namespace: "", name: a}}}, refused: spec.secretRef.namespace}
- {rule: an ftp proxy, object: {spec: {proxyURL: "ftp://proxy.example"}}, refused: spec.proxyURL}
- {rule: a region that is no label value, object: {spec: {region: eu west}}, refused: spec.region}
- {rule: a zone that is no label value, object: {spec: {zones: [a, b c]}}, refused: "spec.zones[1]"}
- {rule: zone and zones, object: {spec: {zone: a, zones: [a]}}, refused: spec.zone}
- {rule: a bad taint key, object: {spec: {taints: [{key: a b, effect: NoSchedule}]}}, refused: "spec.taints[0].key"}
- {rule: a soft taint, object: {spec: {taints: [{key: a, effect: PreferNoSchedule}]}}, refused: "spec.taints[0].effect"}
- {rule: a repeated taint, object: {spec: {taints: [{key: a, effect: NoSchedule}, {key: a, value: b, effect: NoSchedule}]}}, refused: "spec.taints[1]"}
- rule: a repeated grade
  object: {spec: {resourceModels: [{grade: 0, ranges: [{name: cpu, min: 0, max: 1}]}, {grade: 0, ranges: [{name: cpu, min: 1, max: 2}]}]}}
  refused: "spec.resourceModels[1]"
- {rule: a malformed bound, object: {spec: {resourceModels: [{grade: 0, ranges: [{name: cpu, min: 0, max: lots}]}]}}, refused: "spec.resourceModels[0].ranges[0].max"}
- rule: grades of different resources
  object: {spec: {resourceModels: [{grade: 0, ranges: [{name: cpu, min: 0, max: 1}]}, {grade: 1, ranges: [{name: memory, min: 1, max: 2}]}]}}
  refused: "spec.resourceModels[1].ranges"
  says: "spec.resourceModels[].ranges: every grade"
- rule: an empty range
  object: {spec: {resourceModels: [{grade: 0, ranges: [{name: cpu, min: 0, max: 0}]}, {grade: 1, ranges: [{name: cpu, min: 0, max: 2}]}]}}
  refused: "spec.resourceModels[0].ranges"
  says: "spec.resourceModels[].ranges: max"
- rule: a gap between grades
  object: {spec: {resourceModels: [{grade: 0, ranges: [{name: cpu, min: 0, max: 1}]}, {grade: 1, ranges: [{name: cpu, min: 2, max: 3}]}]}}
  refused: "spec.resourceModels[1].ranges"
  says: "spec.resourceModels[].ranges: min"
---
kinds: [ClusterTaintPolicy]
base: {spec: {taints: [{key: down, effect: NoExecute}], addOnConditions: [{conditionType: Ready, operator: NotIn, statusValues: ["True"]}]}}
cases:
- {rule: NoExecute is allowed, object: {}}
- {rule: no taints, object: {spec: {taints: []}}, refused: spec.taints}
- {rule: a repeated taint, object: {spec: {taints: [{key: a, effect: NoSchedule}, {key: a, effect: NoSchedule}]}}, refused: "spec.taints[1]"}
- {rule: a taint that no Cluster accepts, object: {spec: {taints: [{key: a, effect: PreferNoSchedule}]}}, refused: "spec.taints[0].effect"}
- rule: an unknown operator
  object: {spec: {removeOnConditions: [{conditionType: Ready, operator: Is, statusValues: ["True"]}]}}
  refused: "spec.removeOnConditions[0].operator"
---
kinds: [ResourceInterpreterCustomization]
base: {spec: {target: {apiVersion: example.com/v1, kind: Widget}, customizations: {retention: {luaScript: function Retain(d) return d end}}}}
cases:
- {rule: a target and a script, object: {}}
- {rule: no target kind, object: {spec: {target: {kind: ""}}}, refused: spec.target.kind}
- {rule: no script, object: {spec: {customizations: {retention: {luaScript: null}}}}, refused: spec.customizations.retention.luaScript}
---
kinds: [ResourceInterpreterWebhookConfiguration]
base: {}
cases:
- rule: a URL and a Service
  object:
    webhooks:
    - {name: a.example.com, clientConfig: {url: "https://a.example:8443/x", caBundle: aGk=}, interpreterContextVersions: [v2, v1alpha1], timeoutSeconds: 30,
       rules: [{operations: ["*"], apiGroups: ["", apps], apiVersions: ["*"], kinds: [Pod]}]}
    - {name: b.example.com, clientConfig: {service: {namespace: a, name: b, port: 443}}, interpreterContextVersions: [v1alpha1]}
- {rule: a short name, refused: "webhooks[0].name", object: {webhooks: [{name: example.com, clientConfig: {url: "https://a.example"}, interpreterContextVersions: [v1alpha1]}]}}
- rule: a repeated name
  refused: "webhooks[1]"
  object:
    webhooks:
    - {name: a.example.com, clientConfig: {url: "https://a.example"}, interpreterContextVersions: [v1alpha1]}
    - {name: a.example.com, clientConfig: {url: "https://b.example"}, interpreterContextVersions: [v1alpha1]}
- {rule: plain http, refused: "webhooks[0].clientConfig.url", object: {webhooks: [{name: a.example.com, clientConfig: {url: "http://a.example"}, interpreterContextVersions: [v1alpha1]}]}}
- {rule: no address, refused: "webhooks[0].clientConfig", object: {webhooks: [{name: a.example.com, clientConfig: {}, interpreterContextVersions: [v1alpha1]}]}}
- {rule: a long timeout, refused: "webhooks[0].timeoutSeconds", object: {webhooks: [{name: a.example.com, timeoutSeconds: 31, clientConfig: {url: "https://a.example"}, interpreterContextVersions: [v1alpha1]}]}}
- {rule: no common version, refused: "webhooks[0].interpreterContextVersions", object: {webhooks: [{name: a.example.com, clientConfig: {url: "https://a.example"}, interpreterContextVersions: [v2]}]}}
- rule: a wildcard beside a value
  refused: "webhooks[0].rules[0].kinds"
  object: {webhooks: [{name: a.example.com, clientConfig: {url: "https://a.example"}, interpreterContextVersions: [v1alpha1], rules: [{operations: [Retain], apiGroups: [a], apiVersions: [v1], kinds: ["*", Pod]}]}]}
- rule: pruning cannot be customised
  refused: "webhooks[0].rules[0].operations[0]"
  object: {webhooks: [{name: a.example.com, clientConfig: {url: "https://a.example"}, interpreterContextVersions: [v1alpha1], rules: [{operations: [Prune], apiGroups: [a], apiVersions: [v1], kinds: [Pod]}]}]}
---
kinds: [WorkloadRebalancer]
base: {spec: {workloads: [{apiVersion: apps/v1, kind: Deployment, name: web}]}}
cases:
- {rule: one workload, object: {}}
- {rule: no workloads, object: {spec: {workloads: []}}, refused: spec.workloads}
