# The shipped scripts, in the form of builtin.yaml. Every case runs for each kind of its document.
kind:
- source.toolkit.fluxcd.io/v1 Bucket
- source.toolkit.fluxcd.io/v1 GitRepository
- source.toolkit.fluxcd.io/v1 HelmChart
- source.toolkit.fluxcd.io/v1 HelmRepository
- source.toolkit.fluxcd.io/v1 OCIRepository
- source.toolkit.fluxcd.io/v1beta2 Bucket
- source.toolkit.fluxcd.io/v1beta2 HelmChart
- source.toolkit.fluxcd.io/v1beta2 HelmRepository
- source.toolkit.fluxcd.io/v1beta2 OCIRepository
- kustomize.toolkit.fluxcd.io/v1 Kustomization
- helm.toolkit.fluxcd.io/v2 HelmRelease
- helm.toolkit.fluxcd.io/v2beta1 HelmRelease
defines: [retained, reflected, aggregated, healthy, dependencies]
cases:
- {rule: a member's suspension holds, object: {spec: {interval: 1m}}, observed: {spec: {suspend: true}}, retained: {spec: {interval: 1m, suspend: true}}}
- {rule: the template can resume it, object: {spec: {suspend: false}}, observed: {spec: {suspend: true}}, retained: {spec: {suspend: false}}}
- rule: ready at the latest generation is healthy, and the inventory stays behind
  object:
    metadata: {generation: 2, annotations: {resourcetemplate.karmada.io/generation: "7"}}
    status: {observedGeneration: 2, conditions: [{type: Ready, status: "True"}], inventory: {entries: [{id: a}]}}
  healthy: true
  reflected: {generation: 2, observedGeneration: 2, resourceTemplateGeneration: 7, conditions: [{type: Ready, status: "True"}]}
- {rule: ready at an older one is not, object: {metadata: {generation: 2}, status: {observedGeneration: 1, conditions: [{type: Ready, status: "True"}]}}, healthy: false}
- {rule: not ready is not, object: {metadata: {generation: 1}, status: {observedGeneration: 1, conditions: [{type: Ready, status: "False"}]}}, healthy: false}
- {rule: suspended from the start is healthy, object: {metadata: {generation: 1}, spec: {suspend: true}, status: {observedGeneration: -1}}, healthy: true}
- rule: the failing member speaks
  object: {metadata: {generation: 7}}
  members:
    east: {generation: 1, observedGeneration: 1, resourceTemplateGeneration: 7, conditions: [{type: Ready, status: "True", reason: Succeeded, message: fine, lastTransitionTime: "2026-01-01T00:00:00Z"}]}
    west: {generation: 2, observedGeneration: 2, resourceTemplateGeneration: 7, conditions: [{type: Ready, status: "False", reason: Failed, message: no route, observedGeneration: 2, lastTransitionTime: "2026-01-01T00:00:00Z"}]}
  aggregated: {observedGeneration: 7, conditions: [{type: Ready, status: "False", reason: Failed, message: "west: no route", observedGeneration: 7, lastTransitionTime: "2026-01-01T00:00:00Z"}]}
- rule: a silent member keeps it from being ready
  object: {metadata: {generation: 1}, status: {observedGeneration: -1}}
  members:
    east: {generation: 1, observedGeneration: 1, resourceTemplateGeneration: 1, conditions: [{type: Ready, status: "True", reason: Succeeded, message: fine, lastTransitionTime: "2026-01-01T00:00:00Z"}]}
    west: null
  aggregated: {observedGeneration: -1, conditions: [{type: Ready, status: Unknown, reason: Progressing, message: "west: no report yet", observedGeneration: 0, lastTransitionTime: "2026-01-01T00:00:00Z"}]}
---
kind: source.toolkit.fluxcd.io/v1 GitRepository
cases:
- rule: credentials, keys and included repositories follow
  object: {spec: {secretRef: {name: auth}, proxySecretRef: {name: proxy}, verify: {secretRef: {name: keys}}, include: [{repository: {name: base}}]}}
  dependencies: [GitRepository base, Secret auth, Secret keys, Secret proxy]
---
kind: source.toolkit.fluxcd.io/v1 HelmRepository
cases:
- {rule: an OCI repository has no status and is healthy, object: {metadata: {generation: 1}, spec: {type: oci, certSecretRef: {name: ca}}}, healthy: true, dependencies: [Secret ca]}
---
kind: source.toolkit.fluxcd.io/v1 HelmChart
cases:
- {rule: its repository follows, object: {spec: {chart: web, sourceRef: {kind: HelmRepository, name: charts}}}, dependencies: [HelmRepository charts]}
---
kind: kustomize.toolkit.fluxcd.io/v1 Kustomization
cases:
- rule: its source, variables and keys follow
  object:
    spec:
      sourceRef: {kind: GitRepository, name: repo, namespace: shop}
      serviceAccountName: deployer
      decryption: {secretRef: {name: sops}}
      postBuild: {substituteFrom: [{kind: ConfigMap, name: vars}]}
  dependencies: [GitRepository repo, ConfigMap vars, Secret sops, ServiceAccount deployer]
- {rule: another namespace's source does not, object: {spec: {sourceRef: {kind: GitRepository, name: repo, namespace: flux-system}}}, dependencies: []}
---
kind: [helm.toolkit.fluxcd.io/v2 HelmRelease, helm.toolkit.fluxcd.io/v2beta1 HelmRelease]
cases:
- rule: its chart's source and its values follow
  object: {spec: {chart: {spec: {sourceRef: {kind: HelmRepository, name: charts}, verify: {secretRef: {name: cosign}}}}, valuesFrom: [{kind: Secret, name: values}]}}
  dependencies: [HelmRepository charts, Secret cosign, Secret values]
---
kind: [kyverno.io/v1 ClusterPolicy, kyverno.io/v1 Policy]
defines: [reflected, aggregated, healthy]
cases:
- rule: a ready policy is healthy, and generated rules stay behind
  object: {status: {autogen: {rules: [{name: a}]}, conditions: [{type: Ready, status: "True"}]}}
  healthy: true
  reflected: {conditions: [{type: Ready, status: "True"}]}
- {rule: older releases have only a flag, object: {status: {ready: false}}, healthy: false}
- {rule: ready everywhere is ready, object: {}, members: {east: {ready: true}, west: {ready: true}}, aggregated: {ready: true}}
- {rule: silence is not, object: {}, members: {east: {ready: true}, west: null}, aggregated: {ready: false}}
- rule: the failing member speaks
  object: {}
  members: {east: {ready: true}, west: {conditions: [{type: Ready, status: "False", reason: Failed, message: no webhook, lastTransitionTime: "2026-01-01T00:00:00Z"}]}}
  aggregated: {ready: false, conditions: [{type: Ready, status: "False", reason: Failed, message: "west: no webhook", lastTransitionTime: "2026-01-01T00:00:00Z"}]}
---
kind: [apps.kruise.io/v1alpha1 CloneSet, apps.kruise.io/v1beta1 StatefulSet]
defines: [replicas, revised, reflected, aggregated, healthy, dependencies]
cases:
- rule: replicas are shared out
  object: {spec: {replicas: 4, template: {spec: {containers: [{resources: {requests: {cpu: 100m}}}]}}}}
  replicas: {count: 4, requirements: {resourceRequest: {cpu: 100m}}}
  share: 1
  revised: {replicas: 1, template: {spec: {containers: [{resources: {requests: {cpu: 100m}}}]}}}
- {rule: the default is one, object: {spec: {}}, replicas: {count: 1}}
- rule: claims that the controller makes are no dependencies
  object: {spec: {volumeClaimTemplates: [{metadata: {name: data}}], template: {spec: {volumes: [{persistentVolumeClaim: {claimName: data}}, {secret: {secretName: tls}}]}}}}
  dependencies: [Secret tls]
- rule: a finished rollout is healthy
  object: {metadata: {generation: 1}, spec: {replicas: 2}, status: {observedGeneration: 1, updatedReplicas: 2, availableReplicas: 2, conditions: [{type: a}]}}
  healthy: true
  reflected: {generation: 1, observedGeneration: 1, updatedReplicas: 2, availableReplicas: 2}
- {rule: old pods are not, object: {spec: {replicas: 2}, status: {updatedReplicas: 1, availableReplicas: 2}}, healthy: false}
- {rule: unavailable pods are not, object: {spec: {replicas: 2}, status: {updatedReplicas: 2, availableReplicas: 1}}, healthy: false}
---
kind: apps.kruise.io/v1alpha1 CloneSet
cases:
- {rule: a partition is healthy, object: {spec: {replicas: 2, updateStrategy: {partition: 50%}}, status: {expectedUpdatedReplicas: 1, updatedReplicas: 1, availableReplicas: 2}}, healthy: true}
- rule: counters add up and the generation advances
  object: {metadata: {generation: 3}}
  members:
    east: {generation: 1, observedGeneration: 1, resourceTemplateGeneration: 3, replicas: 2, readyReplicas: 1, labelSelector: a=b}
    west: {generation: 5, observedGeneration: 5, resourceTemplateGeneration: 3, replicas: 1}
  aggregated: {observedGeneration: 3, replicas: 3, readyReplicas: 1, availableReplicas: 0, updatedReplicas: 0, updatedReadyReplicas: 0, labelSelector: a=b}
---
kind: apps.kruise.io/v1beta1 StatefulSet
cases:
- {rule: a partition is healthy, object: {spec: {replicas: 2, updateStrategy: {rollingUpdate: {partition: 1}}}, status: {updatedReplicas: 1, availableReplicas: 2}}, healthy: true}
- rule: a silent member holds the generation back
  object: {metadata: {generation: 3}, status: {observedGeneration: 2}}
  members: {east: null}
  aggregated: {observedGeneration: 2, replicas: 0, readyReplicas: 0, availableReplicas: 0, updatedReplicas: 0, currentReplicas: 0}
---
kind: apps.kruise.io/v1alpha1 UnitedDeployment
defines: [replicas, revised, reflected, aggregated, healthy, dependencies]
cases:
- rule: the pod is in the subsets' template
  object: {spec: {replicas: 6, template: {cloneSetTemplate: {spec: {template: {spec: {serviceAccountName: a, nodeSelector: {disk: ssd}}}}}}}}
  replicas: {count: 6, requirements: {nodeClaim: {nodeSelector: {disk: ssd}}}}
  dependencies: [ServiceAccount a]
- {rule: without a total nothing is shared, object: {spec: {revisionHistoryLimit: 1}}, replicas: {count: 0}, share: 2, revised: {revisionHistoryLimit: 1}}
- {rule: ready pods count as available, object: {spec: {replicas: 1}, status: {updatedReplicas: 1, readyReplicas: 1}}, healthy: true}
- {rule: the required revision is there, object: {metadata: {generation: 1}}, members: {east: null}, aggregated: {replicas: 0, updatedReplicas: 0, currentRevision: ""}}
---
kind: apps.kruise.io/v1alpha1 DaemonSet
defines: [reflected, aggregated, healthy, dependencies]
cases:
- {rule: the pod's references follow, object: {spec: {template: {spec: {imagePullSecrets: [{name: pull}]}}}}, dependencies: [Secret pull]}
- {rule: a node behind is unhealthy, object: {status: {desiredNumberScheduled: 2, updatedNumberScheduled: 1, numberAvailable: 2}}, healthy: false}
- rule: unless a partition holds it back
  object: {metadata: {generation: 1}, spec: {updateStrategy: {rollingUpdate: {partition: 50%}}}, status: {observedGeneration: 1, desiredNumberScheduled: 2, updatedNumberScheduled: 1, numberAvailable: 2}}
  healthy: true
  reflected: {generation: 1, observedGeneration: 1, desiredNumberScheduled: 2, updatedNumberScheduled: 1, numberAvailable: 2}
- rule: counters add up
  object: {metadata: {generation: 2}}
  members: {east: {desiredNumberScheduled: 2, daemonSetHash: h}, west: {desiredNumberScheduled: 1, numberAvailable: 1}}
  aggregated: {desiredNumberScheduled: 3, numberAvailable: 1, currentNumberScheduled: 0, updatedNumberScheduled: 0, numberReady: 0, numberMisscheduled: 0, daemonSetHash: h}
---
kind: apps.kruise.io/v1alpha1 SidecarSet
defines: [replicas, retained, reflected, aggregated, healthy, dependencies]
cases:
- rule: a set for one namespace has dependencies there and no replicas
  object: {metadata: {namespace: ""}, spec: {namespace: web, containers: [{envFrom: [{configMapRef: {name: proxy}}]}]}}
  replicas: {count: 0}
  dependencies: [ConfigMap web/proxy]
- {rule: a set for all namespaces has none, object: {spec: {imagePullSecrets: [{name: pull}]}}, dependencies: []}
- rule: the member's hashes stay
  object: {metadata: {annotations: {kruise.io/sidecarset-hash: stale, note: ours}}}
  observed: {metadata: {annotations: {kruise.io/sidecarset-hash: fresh, note: theirs}}}
  retained: {annotations: {kruise.io/sidecarset-hash: fresh, note: ours}}
- {rule: an unready pod is unhealthy, object: {status: {matchedPods: 2, readyPods: 1}}, healthy: false, reflected: {matchedPods: 2, readyPods: 1}}
- {rule: no pods is healthy, object: {metadata: {generation: 1}, status: {observedGeneration: 1, matchedPods: 0}}, healthy: true}
- {rule: counters add up, object: {metadata: {generation: 1}}, members: {east: {matchedPods: 2}, west: {matchedPods: 1, readyPods: 1}}, aggregated: {matchedPods: 3, readyPods: 1, updatedPods: 0}}
---
kind: apps.kruise.io/v1alpha1 BroadcastJob
defines: [replicas, revised, retained, reflected, aggregated, healthy, dependencies]
cases:
- {rule: a fixed parallelism is shared, object: {spec: {parallelism: 4}}, replicas: {count: 4}, share: 1, revised: {parallelism: 1}}
- {rule: a percentage is not, object: {spec: {parallelism: 50%}}, replicas: {count: 0}, share: 1, revised: {parallelism: 50%}}
- rule: the member's pod labels stay
  object: {spec: {template: {spec: {serviceAccountName: a}}}}
  observed: {spec: {template: {metadata: {labels: {broadcastjob-name: app}}}}}
  retained: {spec: {template: {metadata: {labels: {broadcastjob-name: app}}, spec: {serviceAccountName: a}}}}
  dependencies: [ServiceAccount a]
- {rule: failure is unhealthy, object: {status: {phase: failed}}, healthy: false, reflected: {phase: failed}}
- {rule: running is healthy, object: {status: {phase: running}}, healthy: true}
- rule: it completes when all have
  object: {}
  members:
    east: {phase: completed, succeeded: 2, desired: 2, startTime: "2026-01-01T00:00:02Z", completionTime: "2026-01-01T00:00:09Z"}
    west: {phase: completed, succeeded: 1, desired: 1, startTime: "2026-01-01T00:00:01Z", completionTime: "2026-01-01T00:00:05Z"}
  aggregated: {phase: completed, active: 0, failed: 0, succeeded: 3, desired: 3, startTime: "2026-01-01T00:00:01Z", completionTime: "2026-01-01T00:00:09Z"}
- rule: and not before
  object: {}
  members: {east: {phase: completed, completionTime: "2026-01-01T00:00:09Z"}, west: null}
  aggregated: {phase: running, active: 0, failed: 0, succeeded: 0, desired: 0}
---
kind: apps.kruise.io/v1alpha1 AdvancedCronJob
defines: [aggregated, dependencies]
cases:
- {rule: either kind of job has a pod, object: {spec: {template: {broadcastJobTemplate: {spec: {template: {spec: {serviceAccountName: a}}}}}}}, dependencies: [ServiceAccount a]}
- rule: runs are listed and the latest time wins
  object: {}
  members: {east: {type: Job, active: [{name: a}], lastScheduleTime: "2026-01-02T00:00:00Z"}, west: {active: [{name: b}], lastScheduleTime: "2026-01-01T00:00:00Z"}}
  aggregated: {type: Job, active: [{name: a}, {name: b}], lastScheduleTime: "2026-01-02T00:00:00Z"}
---
kind: argoproj.io/v1alpha1 Workflow
defines: [replicas, revised, retained, healthy, dependencies]
cases:
- rule: parallelism is shared
  object: {spec: {parallelism: 4, nodeSelector: {a: b}}}
  replicas: {count: 4, requirements: {nodeClaim: {nodeSelector: {a: b}}}}
  share: 2
  revised: {parallelism: 2, nodeSelector: {a: b}}
- {rule: an unlimited one stays unlimited, object: {spec: {entrypoint: a}}, replicas: {count: 1}, share: 1, revised: {entrypoint: a}}
- rule: an update keeps the run's progress
  object: {spec: {arguments: {}}}
  observed: {spec: {shutdown: Stop}, status: {phase: Running, nodes: {a: {outputs: {}}}}}
  retained: {spec: {arguments: {}, shutdown: Stop}, status: {phase: Running, nodes: {a: {outputs: {}}}}}
- {rule: an error is unhealthy, object: {status: {phase: Error}}, healthy: false}
- {rule: success is healthy, object: {status: {phase: Succeeded}}, healthy: true}
- rule: every step's references follow
  object:
    spec:
      serviceAccountName: runner
      volumes: [{configMap: {name: shared}}]
      templates:
      - script: {env: [{valueFrom: {secretKeyRef: {name: token}}}]}
      - steps: [[{templateRef: {name: library}}, {templateRef: {name: global, clusterScope: true}}]]
  dependencies: [WorkflowTemplate library, ConfigMap shared, Secret token, ServiceAccount runner]
---
kind: argoproj.io/v1alpha1 Rollout
defines: [replicas, revised, retained, reflected, aggregated, healthy, dependencies]
cases:
- {rule: replicas are shared out, object: {spec: {replicas: 5}}, replicas: {count: 5}, share: 2, revised: {replicas: 2}}
- rule: a member's restart goes ahead
  object: {spec: {replicas: 2}}
  observed: {spec: {replicas: 9, restartAt: "2026-01-01T00:00:00Z"}}
  retained: {spec: {replicas: 2, restartAt: "2026-01-01T00:00:00Z"}}
- rule: the member's count wins under the retain-replicas label
  object: {metadata: {labels: {resourcetemplate.karmada.io/retain-replicas: "true"}}, spec: {replicas: 2}}
  observed: {spec: {replicas: 9}}
  retained: {spec: {replicas: 9}}
- rule: a paused canary is healthy
  object: {metadata: {generation: 3}, status: {observedGeneration: "3", phase: Paused, replicas: 2, stableRS: abc}}
  healthy: true
  reflected: {generation: 3, observedGeneration: 3, phase: Paused, replicas: 2}
- {rule: an unobserved edit is not, object: {metadata: {generation: 4}, status: {observedGeneration: "3", phase: Healthy}}, healthy: false}
- rule: the worst phase wins and the generation is text
  object: {metadata: {generation: 2}}
  members:
    east: {generation: 1, observedGeneration: 1, resourceTemplateGeneration: 2, phase: Healthy, replicas: 2}
    west: {generation: 1, observedGeneration: 1, resourceTemplateGeneration: 2, phase: Degraded, message: aborted, replicas: 1}
  aggregated: {observedGeneration: "2", phase: Degraded, message: "west: aborted", replicas: 3}
- rule: its workload, Services and analyses follow
  object:
    spec:
      workloadRef: {apiVersion: apps/v1, kind: Deployment, name: web}
      strategy: {canary: {stableService: stable, steps: [{pause: {}}, {analysis: {templates: [{templateName: errors}]}}]}}
  dependencies: [Deployment web, AnalysisTemplate errors, Service stable]
---
kind: batch.volcano.sh/v1alpha1 Job
defines: [components, reflected, aggregated, healthy]
cases:
- rule: a task counts for its minimum
  object: {spec: {tasks: [{name: train, replicas: 3, minAvailable: 2, template: {spec: {containers: [{resources: {requests: {cpu: 100m, memory: 100Mi}}}]}}}, {replicas: 1}]}}
  components: [{name: train, replicas: 2, replicaRequirements: {resourceRequest: {cpu: 100m, memory: 100Mi}}}, {name: default1, replicas: 1}]
- {rule: running is healthy, object: {status: {state: {phase: Running}, controlledResources: {a: b}}}, healthy: true, reflected: {state: {phase: Running}}}
- {rule: pending is not, object: {status: {state: {phase: Pending}}}, healthy: false}
- rule: counters add up and the worst phase wins
  object: {}
  members:
    east: {state: {phase: Completed}, succeeded: 2, taskStatusCount: {train: {phase: {Succeeded: 2}}}}
    west: {state: {phase: Running}, running: 1, succeeded: 1, taskStatusCount: {train: {phase: {Succeeded: 1, Running: 1}}}}
  aggregated: {state: {phase: Running}, running: 1, succeeded: 3, taskStatusCount: {train: {phase: {Succeeded: 3, Running: 1}}}}
---
kind: flink.apache.org/v1beta1 FlinkDeployment
defines: [replicas, components, reflected, aggregated, healthy]
cases:
- rule: task managers follow from parallelism and slots
  object:
    spec:
      flinkConfiguration: {taskmanager.numberOfTaskSlots: "2"}
      job: {parallelism: 5}
      jobManager: {resource: {cpu: 0.05, memory: 2g}}
      taskManager: {resource: {cpu: 0.1, memory: 100m}, podTemplate: {spec: {nodeSelector: {disk: ssd}}}}
  components:
  - {name: jobmanager, replicas: 1, replicaRequirements: {resourceRequest: {cpu: 50m, memory: 2Gi}}}
  - {name: taskmanager, replicas: 3, replicaRequirements: {resourceRequest: {cpu: 100m, memory: 100Mi}, nodeClaim: {nodeSelector: {disk: ssd}}}}
  replicas: {count: 4, requirements: {resourceRequest: {cpu: 100m, memory: 2Gi}, nodeClaim: {nodeSelector: {disk: ssd}}}}
- rule: m means mebibytes
  object: {spec: {jobManager: {resource: {memory: 2048m}}}}
  components: [{name: jobmanager, replicas: 1, replicaRequirements: {resourceRequest: {memory: 2Gi}}}, {name: taskmanager, replicas: 0, replicaRequirements: {}}]
- rule: Flink's units are powers of 1024 in either case
  object: {spec: {jobManager: {resource: {memory: 2G}}, taskManager: {resource: {memory: " 512 mebibytes"}}}}
  components:
  - {name: jobmanager, replicas: 1, replicaRequirements: {resourceRequest: {memory: 2Gi}}}
  - {name: taskmanager, replicas: 0, replicaRequirements: {resourceRequest: {memory: 512Mi}}}
- rule: any other size is a quantity, in either case
  object: {spec: {jobManager: {resource: {memory: "2 gib"}}, taskManager: {resource: {memory: 1.5g}}}}
  components:
  - {name: jobmanager, replicas: 1, replicaRequirements: {resourceRequest: {memory: 2Gi}}}
  - {name: taskmanager, replicas: 0, replicaRequirements: {resourceRequest: {memory: 1500M}}}
- rule: storage is always a quantity
  object: {spec: {jobManager: {resource: {ephemeralStorage: 2G}}, taskManager: {resource: {memory: 1e100}}}}
  components:
  - {name: jobmanager, replicas: 1, replicaRequirements: {resourceRequest: {ephemeral-storage: 2G}}}
  - {name: taskmanager, replicas: 0, replicaRequirements: {resourceRequest: {memory: "10e99"}}}
- rule: resources go before resource, unless they are empty
  object: {spec: {jobManager: {resource: {cpu: 9}, resources: {requests: {cpu: 1}, limits: {cpu: 2, memory: 2048m}}}, taskManager: {resource: {cpu: 9}, resources: {}}}}
  components:
  - {name: jobmanager, replicas: 1, replicaRequirements: {resourceRequest: {cpu: "1", memory: 2Gi}}}
  - {name: taskmanager, replicas: 0, replicaRequirements: {resourceRequest: {cpu: "9"}}}
- {rule: a malformed size is named, object: {spec: {jobManager: {resource: {memory: plenty}}}}, components: [], error: "not a Flink memory size: plenty"}
- rule: a running job is healthy, and copies of the spec stay behind
  object: {spec: {job: {state: running}}, status: {jobStatus: {state: RUNNING, jobId: j}, reconciliationStatus: {state: DEPLOYED, lastReconciledSpec: long}}}
  healthy: true
  reflected: {jobStatus: {state: RUNNING, jobId: j}, reconciliationStatus: {state: DEPLOYED}}
- {rule: a restarting one is not, object: {spec: {job: {state: running}}, status: {jobManagerDeploymentStatus: READY, jobStatus: {state: RESTARTING}}}, healthy: false}
- {rule: a session cluster needs only its manager, object: {status: {jobManagerDeploymentStatus: READY}}, healthy: true}
- rule: the failing member speaks
  object: {}
  members: {east: {jobStatus: {state: RUNNING}}, west: {jobStatus: {state: FAILED}, error: full disk, observedGeneration: 4}}
  aggregated: {jobStatus: {state: FAILED}, error: full disk}
---
kind: sparkoperator.k8s.io/v1beta2 SparkApplication
defines: [components, reflected, aggregated, healthy]
cases:
- rule: memory includes Spark's overhead
  object: {spec: {type: Scala, driver: {coreRequest: 500m, memory: 512m}, executor: {instances: 3, cores: 2, memory: 10g, gpu: {name: nvidia.com/gpu, quantity: 1}}}}
  components:
  - {name: driver, replicas: 1, replicaRequirements: {resourceRequest: {cpu: 500m, memory: 896Mi}}}
  - {name: executor, replicas: 3, replicaRequirements: {resourceRequest: {cpu: "2", memory: 11Gi, nvidia.com/gpu: "1"}}}
- rule: Python needs more, and dynamic allocation starts at its initial count
  object: {spec: {type: Python, driver: {memoryOverhead: 1g}, executor: {memory: 5g}, dynamicAllocation: {enabled: true, initialExecutors: 2}}}
  components:
  - {name: driver, replicas: 1, replicaRequirements: {resourceRequest: {cpu: "1", memory: 2Gi}}}
  - {name: executor, replicas: 2, replicaRequirements: {resourceRequest: {cpu: "1", memory: 7Gi}}}
- {rule: running is healthy, object: {status: {driverInfo: {}, applicationState: {state: RUNNING}}}, healthy: true, reflected: {driverInfo: {}, applicationState: {state: RUNNING}}}
- {rule: a failed submission is not, object: {status: {applicationState: {state: SUBMISSION_FAILED}}}, healthy: false}
- rule: the unfinished member speaks, with the empty field that the schema requires
  object: {}
  members: {east: {driverInfo: {podName: a}, applicationState: {state: COMPLETED}}, west: {driverInfo: {}, applicationState: {state: SUBMITTED}}}
  aggregated: {driverInfo: {}, applicationState: {state: SUBMITTED}}
- {rule: completion waits for a silent member, object: {}, members: {east: {driverInfo: {}, applicationState: {state: COMPLETED}}, west: null}, aggregated: {}}
---
kind: kubeflow.org/v1 Notebook
defines: [replicas, reflected, aggregated, healthy]
cases:
- {rule: it is one pod, object: {spec: {template: {spec: {containers: [{resources: {limits: {memory: 1Gi}}}]}}}}, replicas: {count: 1, requirements: {resourceRequest: {memory: 1Gi}}}}
- {rule: no ready pod is unhealthy, object: {status: {readyReplicas: 0}}, healthy: false, reflected: {readyReplicas: 0}}
- {rule: unless it was stopped, object: {metadata: {annotations: {kubeflow-resource-stopped: now}}}, healthy: true}
- rule: ready pods add up, and required empty fields survive
  object: {}
  members: {east: {readyReplicas: 1, conditions: [], containerState: {running: {}}}, west: {readyReplicas: 0, conditions: [], containerState: {}}}
  aggregated: {readyReplicas: 1, conditions: [], containerState: {}}
---
kind: [kubeflow.org/v1 PyTorchJob, kubeflow.org/v1 TFJob, kubeflow.org/v2beta1 MPIJob]
defines: [components, reflected, aggregated, healthy, dependencies]
cases:
- {rule: running is healthy, object: {status: {lastReconcileTime: now, conditions: [{type: Running, status: "True"}]}}, healthy: true, reflected: {conditions: [{type: Running, status: "True"}]}}
- {rule: failure is not, object: {status: {conditions: [{type: Running, status: "False"}, {type: Failed, status: "True"}]}}, healthy: false}
- rule: one success is not enough
  object: {}
  members:
    east: {conditions: [{type: Succeeded, status: "True"}], replicaStatuses: {Worker: {succeeded: 2}}, startTime: "2026-01-01T00:00:01Z", completionTime: "2026-01-01T00:00:09Z"}
    west: {conditions: [{type: Running, status: "True"}], replicaStatuses: {Worker: {active: 2}}, startTime: "2026-01-01T00:00:02Z"}
  aggregated: {conditions: [{type: Running, status: "True"}], replicaStatuses: {Worker: {active: 2, succeeded: 2, failed: 0}}, startTime: "2026-01-01T00:00:01Z"}
- rule: it ends with the last member
  object: {}
  members:
    east: {conditions: [{type: Succeeded, status: "True"}], completionTime: "2026-01-01T00:00:05Z"}
    west: {conditions: [{type: Succeeded, status: "True"}], completionTime: "2026-01-01T00:00:09Z"}
  aggregated: {conditions: [{type: Succeeded, status: "True"}], completionTime: "2026-01-01T00:00:09Z"}
---
kind: kubeflow.org/v1 PyTorchJob
cases:
- rule: each role is a component
  object: {spec: {pytorchReplicaSpecs: {Worker: {replicas: 3, template: {spec: {serviceAccountName: a, nodeSelector: {gpu: a}}}}, Master: {template: {spec: {serviceAccountName: a}}}}}}
  components: [{name: master, replicas: 1}, {name: worker, replicas: 3, replicaRequirements: {nodeClaim: {nodeSelector: {gpu: a}}}}]
  dependencies: [ServiceAccount a]
---
kind: kubeflow.org/v1 TFJob
cases:
- {rule: each role is a component, object: {spec: {tfReplicaSpecs: {PS: {replicas: 2}}}}, components: [{name: ps, replicas: 2}]}
---
kind: kubeflow.org/v2beta1 MPIJob
cases:
- {rule: workers default to none, object: {spec: {mpiReplicaSpecs: {Launcher: {}, Worker: {}}}}, components: [{name: launcher, replicas: 1}, {name: worker, replicas: 0}]}
---
kind: ray.io/v1 RayCluster
defines: [components, aggregated, healthy]
cases:
- rule: a group counts every host
  object: {spec: {headGroupSpec: {template: {spec: {nodeSelector: {a: b}}}}, workerGroupSpecs: [{groupName: tpu, replicas: 2, numOfHosts: 4}, {groupName: idle, replicas: 2, suspend: true}]}}
  components: [{name: ray-head, replicas: 1, replicaRequirements: {nodeClaim: {nodeSelector: {a: b}}}}, {name: tpu, replicas: 8}, {name: idle, replicas: 0}]
- {rule: the state decides without conditions, object: {status: {state: ready}}, healthy: true}
- {rule: a lost head is unhealthy, object: {status: {state: ready, conditions: [{type: HeadPodReady, status: "False"}, {type: RayClusterProvisioned, status: "True"}]}}, healthy: false}
- rule: counters and resources add up
  object: {}
  members:
    east: {state: ready, readyWorkerReplicas: 2, maxWorkerReplicas: 2147483647, desiredCPU: 1500m}
    west: {state: failed, reason: quota, maxWorkerReplicas: 2147483647, desiredCPU: "2"}
  aggregated: {state: failed, reason: quota, readyWorkerReplicas: 2, maxWorkerReplicas: 2147483647, desiredCPU: 3500m}
---
kind: ray.io/v1 RayJob
defines: [components, aggregated, healthy, dependencies]
cases:
- rule: its cluster gives components and dependencies
  object:
    spec:
      submitterPodTemplate: {spec: {serviceAccountName: submitter}}
      rayClusterSpec:
        gcsFaultToleranceOptions: {redisPassword: {valueFrom: {secretKeyRef: {name: redis}}}}
        workerGroupSpecs: [{groupName: small, minReplicas: 1, template: {spec: {volumes: [{configMap: {name: code}}]}}}]
  components: [{name: ray-head, replicas: 1}, {name: small, replicas: 1}]
  dependencies: [ConfigMap code, Secret redis, ServiceAccount submitter]
- {rule: a job for an existing cluster has none, object: {spec: {clusterSelector: {a: b}}}, components: []}
- {rule: a failed job is unhealthy, object: {status: {jobDeploymentStatus: Complete, jobStatus: FAILED}}, healthy: false}
- {rule: a running one is healthy, object: {status: {jobDeploymentStatus: Running}}, healthy: true}
- {rule: the unfinished member speaks, object: {}, members: {east: {jobDeploymentStatus: Complete}, west: {jobDeploymentStatus: Running, jobId: j}}, aggregated: {jobDeploymentStatus: Running, jobId: j}}
---
kind: ray.io/v1 RayService
defines: [replicas, revised, aggregated, healthy, dependencies]
cases:
- rule: workers are shared in proportion
  object: {spec: {rayClusterConfig: {workerGroupSpecs: [{replicas: 6, minReplicas: 6}, {replicas: 2, minReplicas: 0}]}}}
  replicas: {count: 8}
  share: 4
  revised: {rayClusterConfig: {workerGroupSpecs: [{replicas: 3, minReplicas: 3}, {replicas: 1, minReplicas: 0}]}}
- {rule: the head's references follow, object: {spec: {rayClusterConfig: {headGroupSpec: {template: {spec: {serviceAccountName: a}}}}}}, replicas: {count: 0}, dependencies: [ServiceAccount a]}
- {rule: the condition outranks the older field, object: {status: {serviceStatus: Running, conditions: [{type: Ready, status: "False"}]}}, healthy: false}
- {rule: the older field serves alone, object: {status: {serviceStatus: Running}}, healthy: true}
- rule: endpoints add up
  object: {}
  members: {east: {serviceStatus: Running, numServeEndpoints: 2}, west: {serviceStatus: Restarting, numServeEndpoints: 1}}
  aggregated: {serviceStatus: Restarting, numServeEndpoints: 3}
