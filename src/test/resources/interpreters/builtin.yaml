# Each document is one kind. A case's `object` and `observed` gain that kind, and a name and namespace.
# `onHub` is a valid object of the kind, to which a real API server takes the aggregated statuses.
kind: apps/v1 Deployment
onHub: {plural: deployments, spec: {selector: {matchLabels: {a: b}}, template: {metadata: {labels: {a: b}}, spec: {containers: [{name: a, image: a}]}}}}
defines: [replicas, revised, retained, reflected, aggregated, healthy, dependencies]
cases:
- rule: a pod that asks for nothing has no requirements
  object: {spec: {replicas: 3}}
  replicas: {count: 3}
  share: 1
  revised: {replicas: 1}
- rule: an absent count is zero and stays absent
  object: {spec: {paused: true}}
  replicas: {count: 0}
  share: 2
  revised: {paused: true}
- rule: containers add up, the largest init container competes, overhead is added, and a limit stands in
  object:
    spec:
      replicas: 1
      template:
        spec:
          overhead: {cpu: 50m}
          containers:
          - resources: {requests: {cpu: 250m}, limits: {cpu: 4, memory: 1Gi}}
          - resources: {requests: {cpu: 0.5, memory: 512Mi, nvidia.com/gpu: 0}}
          initContainers:
          - resources: {requests: {cpu: 100m, memory: 2Gi}}
          - resources: {requests: {memory: 1Gi}}
  replicas: {count: 1, requirements: {resourceRequest: {cpu: 800m, memory: 2Gi}}}
- rule: only required node constraints are claimed
  object:
    spec:
      replicas: 1
      template:
        spec:
          nodeSelector: {disk: ssd}
          tolerations: [{operator: Exists}]
          affinity:
            nodeAffinity:
              preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1}]
              requiredDuringSchedulingIgnoredDuringExecution:
                nodeSelectorTerms: [{matchExpressions: [{key: gpu, operator: Exists}]}]
  replicas:
    count: 1
    requirements:
      nodeClaim:
        nodeSelector: {disk: ssd}
        tolerations: [{operator: Exists}]
        hardNodeAffinity: {nodeSelectorTerms: [{matchExpressions: [{key: gpu, operator: Exists}]}]}
- rule: a malformed quantity is named
  object: {spec: {template: {spec: {containers: [{resources: {requests: {cpu: lots}}}]}}}}
  replicas: {}
  error: cpu is not a quantity
- rule: every reference counts once, in order
  object:
    spec:
      template:
        spec:
          serviceAccountName: runner
          imagePullSecrets: [{name: pull}, {}]
          containers:
          - env: [{valueFrom: {secretKeyRef: {name: env, optional: true}}}, {valueFrom: {configMapKeyRef: {name: b}}}]
          initContainers: [{envFrom: [{configMapRef: {name: a}}, {secretRef: {name: env}}]}]
          volumes:
          - configMap: {name: b}
          - secret: {secretName: tls}
          - csi: {nodePublishSecretRef: {name: csi}}
          - rbd: {secretRef: {name: rbd}}
          - persistentVolumeClaim: {claimName: data}
          - projected: {sources: [{secret: {name: projected}}, {configMap: {name: c}}]}
  dependencies: [ConfigMap a, ConfigMap b, ConfigMap c, PersistentVolumeClaim data, Secret csi, Secret env,
    Secret projected, Secret pull, Secret rbd, Secret tls, ServiceAccount runner]
- rule: every namespace has the default account
  object: {spec: {template: {spec: {serviceAccountName: default}}}}
  dependencies: []
- rule: the hub's count wins
  object: {spec: {replicas: 2}}
  observed: {spec: {replicas: 7}}
  retained: {spec: {replicas: 2}}
- rule: the member's count wins under the retain-replicas label
  object: {metadata: {labels: {resourcetemplate.karmada.io/retain-replicas: "true"}}, spec: {replicas: 2}}
  observed: {spec: {replicas: 7}}
  retained: {spec: {replicas: 7}}
- rule: a finished rollout is healthy and reflects its generations
  object:
    metadata: {generation: 2, annotations: {resourcetemplate.karmada.io/generation: "5"}}
    spec: {replicas: 2}
    status: {observedGeneration: 2, replicas: 2, updatedReplicas: 2, availableReplicas: 2, conditions: [{type: Other}]}
  healthy: true
  reflected: {generation: 2, observedGeneration: 2, resourceTemplateGeneration: 5, replicas: 2, updatedReplicas: 2, availableReplicas: 2}
- rule: the available pod may be the old one
  object: {spec: {replicas: 1}, status: {replicas: 2, updatedReplicas: 1, availableReplicas: 1}}
  healthy: false
- rule: a rollout that was given up is unhealthy, and only a failure's message is reflected
  object:
    spec: {replicas: 0}
    status:
      conditions:
      - {type: Available, status: "True", reason: MinimumReplicasAvailable, message: m, lastUpdateTime: "2026-01-01T00:00:09Z"}
      - {type: Progressing, status: "False", reason: ProgressDeadlineExceeded, message: m}
  healthy: false
  reflected:
    conditions:
    - {type: Available, status: "True", reason: MinimumReplicasAvailable}
    - {type: Progressing, status: "False", reason: ProgressDeadlineExceeded, message: m}
- rule: a condition dates from the last member's
  object: {}
  members:
    east: {resourceTemplateGeneration: 1, conditions: [{type: Available, status: "True", reason: Up, lastTransitionTime: "2026-01-01T00:00:09Z"}]}
    west: {resourceTemplateGeneration: 1, conditions: [{type: Available, status: "True", reason: Up, lastTransitionTime: "2026-01-01T00:00:01Z"}]}
  aggregated: {conditions: [{type: Available, status: "True", reason: Up, lastTransitionTime: "2026-01-01T00:00:09Z"}]}
- rule: one member's failure to make pods is the hub's
  object: {}
  members: {east: {conditions: [{type: ReplicaFailure, status: "True", reason: FailedCreate, message: quota}]}, west: {}}
  aggregated: {conditions: [{type: ReplicaFailure, status: "True", reason: FailedCreate, message: "In east: quota"}]}
- rule: an unobserved edit is unhealthy, and reflection needs no annotation
  object: {metadata: {generation: 3}, spec: {replicas: 0}, status: {observedGeneration: 2}}
  healthy: false
  reflected: {generation: 3, observedGeneration: 2}
- rule: unavailable pods are unhealthy
  object: {spec: {replicas: 2}, status: {updatedReplicas: 2, availableReplicas: 1}}
  healthy: false
- rule: old pods are unhealthy
  object: {spec: {replicas: 2}, status: {updatedReplicas: 1, availableReplicas: 2}}
  healthy: false
- rule: counters add up, zeros go, and the generation advances once all have it
  object: {metadata: {generation: 5}, status: {observedGeneration: 4, unavailableReplicas: 1}}
  members:
    east: {generation: 2, observedGeneration: 2, resourceTemplateGeneration: 5, replicas: 2, readyReplicas: 2}
    west: {generation: 9, observedGeneration: 9, resourceTemplateGeneration: 5, replicas: 1}
  aggregated: {observedGeneration: 5, replicas: 3, readyReplicas: 2}
- rule: a member on an older template holds the generation back
  object: {metadata: {generation: 5}, status: {observedGeneration: 4}}
  members: {east: {generation: 2, observedGeneration: 2, resourceTemplateGeneration: 4}}
  aggregated: {observedGeneration: 4}
- rule: so does a member whose controller lags
  object: {metadata: {generation: 5}, status: {observedGeneration: 4}}
  members: {east: {generation: 3, observedGeneration: 2, resourceTemplateGeneration: 5}}
  aggregated: {observedGeneration: 4}
- rule: so does a silent member
  object: {metadata: {generation: 1}}
  members: {east: null}
  aggregated: {}
- rule: a sum stays within 32 bits
  object: {}
  members: {east: {replicas: 2147483647}, west: {replicas: 1}}
  aggregated: {replicas: 2147483647}
---
kind: apps/v1 StatefulSet
onHub: {plural: statefulsets, spec: {selector: {matchLabels: {a: b}}, template: {metadata: {labels: {a: b}}, spec: {containers: [{name: a, image: a}]}}}}
defines: [replicas, revised, reflected, aggregated, healthy, dependencies]
cases:
- rule: claims that the controller makes are no dependencies
  object:
    spec:
      volumeClaimTemplates: [{metadata: {name: data}}]
      template: {spec: {volumes: [{persistentVolumeClaim: {claimName: data}}, {configMap: {name: data}}, {persistentVolumeClaim: {claimName: shared}}]}}
  dependencies: [ConfigMap data, PersistentVolumeClaim shared]
- rule: the observed generation is reflected
  object: {metadata: {generation: 1}, status: {observedGeneration: 1, replicas: 1}}
  reflected: {generation: 1, observedGeneration: 1, replicas: 1, availableReplicas: 0}
- rule: revisions are reflected while they differ
  object: {status: {currentRevision: a, updateRevision: b}}
  reflected: {replicas: 0, availableReplicas: 0, currentRevision: a, updateRevision: b}
- rule: one member between revisions is enough
  object: {}
  members: {east: {}, west: {currentRevision: a, updateRevision: b}}
  aggregated: {replicas: 0, availableReplicas: 0, currentRevision: a, updateRevision: b}
- rule: and they go with the last
  object: {status: {currentRevision: a, updateRevision: b}}
  members: {west: {}}
  aggregated: {replicas: 0, availableReplicas: 0}
- rule: the generation advances whatever the member's own is
  object: {metadata: {generation: 2}}
  members: {east: {generation: 7, observedGeneration: 7, resourceTemplateGeneration: 2, replicas: 1, currentReplicas: 1}}
  aggregated: {observedGeneration: 2, replicas: 1, currentReplicas: 1, availableReplicas: 0}
---
kind: apps/v1 ReplicaSet
onHub: {plural: replicasets, spec: {selector: {matchLabels: {a: b}}, template: {metadata: {labels: {a: b}}, spec: {containers: [{name: a, image: a}]}}}}
defines: [replicas, revised, reflected, aggregated, healthy, dependencies]
cases:
- {rule: enough available pods are healthy, object: {spec: {replicas: 2}, status: {availableReplicas: 2}}, healthy: true}
- {rule: too few are not, object: {spec: {replicas: 2}, status: {availableReplicas: 1}}, healthy: false}
- rule: kstatus counts the fully labelled pods, and a failure that is over goes
  object: {status: {conditions: [{type: ReplicaFailure, status: "True"}]}}
  members: {east: {replicas: 1, fullyLabeledReplicas: 1}, west: {replicas: 2, fullyLabeledReplicas: 2}}
  aggregated: {replicas: 3, fullyLabeledReplicas: 3}
- {rule: no members means no replicas, object: {status: {replicas: 2, readyReplicas: 2}}, members: {}, aggregated: {replicas: 0}}
---
kind: apps/v1 DaemonSet
onHub: {plural: daemonsets, spec: {selector: {matchLabels: {a: b}}, template: {metadata: {labels: {a: b}}, spec: {containers: [{name: a, image: a}]}}}}
defines: [reflected, aggregated, healthy, dependencies]
cases:
- rule: all nodes updated and available is healthy
  object: {status: {desiredNumberScheduled: 2, updatedNumberScheduled: 2, numberAvailable: 2}}
  healthy: true
- rule: a node behind is not
  object: {status: {desiredNumberScheduled: 2, updatedNumberScheduled: 1, numberAvailable: 2}}
  healthy: false
- rule: required counters stay at zero
  object: {}
  members: {east: {desiredNumberScheduled: 2}, west: {desiredNumberScheduled: 1, numberUnavailable: 1}}
  aggregated: {desiredNumberScheduled: 3, numberUnavailable: 1, currentNumberScheduled: 0, numberMisscheduled: 0, numberReady: 0}
---
kind: batch/v1 Job
onHub: {plural: jobs, spec: {template: {spec: {restartPolicy: Never, containers: [{name: a, image: a}]}}}}
defines: [replicas, revised, retained, reflected, aggregated, dependencies]
cases:
- rule: completions cap parallelism
  object: {spec: {parallelism: 5, completions: 3}}
  replicas: {count: 3}
  share: 2
  revised: {parallelism: 2, completions: 3}
- rule: the member's generated labels stay
  object: {spec: {template: {metadata: {labels: {app: a}}}}}
  observed: {spec: {selector: {matchLabels: {uid: u}}, template: {metadata: {labels: {app: a, uid: u}}}}}
  retained: {spec: {selector: {matchLabels: {uid: u}}, template: {metadata: {labels: {app: a, uid: u}}}}}
- rule: bookkeeping is not reflected
  object: {status: {active: 1, ready: 1, uncountedTerminatedPods: {}, startTime: "2026-01-01T00:00:00Z"}}
  reflected: {active: 1, startTime: "2026-01-01T00:00:00Z"}
- rule: a pod that has ended counts before its controller has counted it
  object: {status: {succeeded: 1, uncountedTerminatedPods: {succeeded: [a, b], failed: [c]}}}
  reflected: {succeeded: 3, failed: 1}
- rule: it is suspended once every copy is
  object: {}
  members: {east: {conditions: [{type: Suspended, status: "True", reason: JobSuspended}]}}
  aggregated: {conditions: [{type: Suspended, status: "True", reason: JobSuspended}]}
- rule: and no longer once one is resumed
  object: {status: {conditions: [{type: Suspended, status: "True"}]}}
  members: {east: {conditions: [{type: Suspended, status: "False"}]}, west: {conditions: [{type: Suspended, status: "True"}]}}
  aggregated: {}
- rule: no start time until all have one
  object: {}
  members: {east: {active: 1, startTime: "2026-01-01T00:00:00Z"}, west: null}
  aggregated: {active: 1}
- rule: the start time is fixed and ended pods never fall
  object: {status: {succeeded: 2, failed: 1, startTime: "2026-01-01T00:00:05Z"}}
  members: {east: {active: 1, startTime: "2026-01-01T00:00:00Z"}}
  aggregated: {active: 1, succeeded: 2, failed: 1, startTime: "2026-01-01T00:00:05Z"}
- rule: one completed member is not enough
  object: {}
  members:
    east: {succeeded: 1, startTime: "2026-01-01T00:00:01Z", completionTime: "2026-01-01T00:00:09Z", conditions: [{type: Complete, status: "True"}]}
    west: {active: 1, startTime: "2026-01-01T00:00:00Z"}
  aggregated: {active: 1, succeeded: 1, startTime: "2026-01-01T00:00:00Z"}
- rule: completion has its interim condition even if old members lack it
  object: {}
  members:
    east: {succeeded: 1, startTime: "2026-01-01T00:00:01Z", completionTime: "2026-01-01T00:00:09Z", conditions: [{type: Complete, status: "True"}]}
    west: {succeeded: 1, startTime: "2026-01-01T00:00:00Z", completionTime: "2026-01-01T00:00:04Z", conditions: [{type: Complete, status: "True"}]}
  aggregated:
    succeeded: 2
    startTime: "2026-01-01T00:00:00Z"
    completionTime: "2026-01-01T00:00:09Z"
    conditions:
    - {type: SuccessCriteriaMet, status: "True", reason: CompletionsReached, message: "Completed in east, west", lastProbeTime: "2026-01-01T00:00:09Z", lastTransitionTime: "2026-01-01T00:00:09Z"}
    - {type: Complete, status: "True", reason: Completed, message: "Completed in east, west", lastProbeTime: "2026-01-01T00:00:09Z", lastTransitionTime: "2026-01-01T00:00:09Z"}
- rule: one failure fails the Job, with a start time and no active pods
  object: {status: {active: 2}}
  members:
    east: {failed: 1, startTime: "2026-01-01T00:00:01Z", conditions: [{type: Failed, status: "True", lastTransitionTime: "2026-01-01T00:00:07Z"}]}
    north: null
    west: {active: 1, startTime: "2026-01-01T00:00:02Z"}
  aggregated:
    failed: 1
    startTime: "2026-01-01T00:00:01Z"
    conditions:
    - {type: FailureTarget, status: "True", reason: JobFailed, message: Failed in east, lastProbeTime: "2026-01-01T00:00:07Z", lastTransitionTime: "2026-01-01T00:00:07Z"}
    - {type: Failed, status: "True", reason: JobFailed, message: Failed in east, lastProbeTime: "2026-01-01T00:00:07Z", lastTransitionTime: "2026-01-01T00:00:07Z"}
- rule: a finished Job is frozen
  object: {status: {succeeded: 1, conditions: [{type: Complete, status: "True"}]}}
  members: {east: {active: 1}}
  aggregated: {succeeded: 1, conditions: [{type: Complete, status: "True"}]}
- {rule: no members is not completion, object: {}, members: {}, aggregated: {}}
---
kind: batch/v1 CronJob
onHub: {plural: cronjobs, spec: {schedule: "@daily", jobTemplate: {spec: {template: {spec: {restartPolicy: Never, containers: [{name: a, image: a}]}}}}}}
defines: [aggregated, dependencies]
cases:
- rule: the pod is in the job template
  object: {spec: {jobTemplate: {spec: {template: {spec: {serviceAccountName: cron}}}}}}
  dependencies: [ServiceAccount cron]
- rule: runs are listed and the latest times win
  object: {}
  members:
    east: {active: [{name: a}], lastScheduleTime: "2026-01-02T00:00:00Z"}
    west: {active: [{name: b}], lastScheduleTime: "2026-01-01T00:00:00Z", lastSuccessfulTime: "2026-01-01T00:01:00Z"}
  aggregated: {active: [{name: a}, {name: b}], lastScheduleTime: "2026-01-02T00:00:00Z", lastSuccessfulTime: "2026-01-01T00:01:00Z"}
---
kind: v1 Pod
onHub: {plural: pods, spec: {restartPolicy: Never, containers: [{name: a, image: a}]}}
defines: [replicas, aggregated, healthy, dependencies]
cases:
- {rule: a pod is one replica, object: {}, replicas: {count: 1}}
- {rule: running and ready is healthy, object: {status: {phase: Running, conditions: [{type: Ready, status: "True"}]}}, healthy: true}
- {rule: running alone is not, object: {status: {phase: Running, conditions: [{type: Ready, status: "False"}]}}, healthy: false}
- {rule: succeeded is healthy, object: {status: {phase: Succeeded}}, healthy: true}
- rule: the worst phase wins and containers are named by cluster
  object: {status: {qosClass: BestEffort}}
  members: {east: {phase: Running, containerStatuses: [{name: a, ready: true, image: i, state: {running: {startedAt: null}}}]}, west: null}
  aggregated:
    phase: Pending
    qosClass: BestEffort
    containerStatuses: [{name: east/a, ready: true, state: {running: {startedAt: null}}, lastState: {}, restartCount: 0, image: "", imageID: ""}]
- rule: it is ready when every copy is, and unschedulable when one is
  object: {}
  members:
    east: {phase: Running, conditions: [{type: PodScheduled, status: "True"}, {type: Ready, status: "True"}]}
    west: {phase: Pending, conditions: [{type: PodScheduled, status: "False", reason: Unschedulable, message: full}]}
  aggregated:
    phase: Pending
    conditions:
    - {type: PodScheduled, status: "False", reason: Unschedulable, message: "In west: full"}
    - {type: Ready, status: Unknown, reason: AwaitingMembers, message: No current report from west}
- rule: one container may end while another runs
  object: {spec: {restartPolicy: Never}}
  members:
    east: {phase: Succeeded, containerStatuses: [{name: a, state: {terminated: {exitCode: 0, startedAt: null, finishedAt: null}}}]}
    west: {phase: Running, containerStatuses: [{name: a, restartCount: 2, state: {waiting: {}}}]}
  aggregated:
    phase: Running
    containerStatuses:
    - {name: east/a, ready: false, state: {terminated: {exitCode: 0, startedAt: null, finishedAt: null}}, lastState: {}, restartCount: 0, image: "", imageID: ""}
    - {name: west/a, ready: false, state: {waiting: {}}, lastState: {}, restartCount: 2, image: "", imageID: ""}
- rule: a container that ended for good is not revived
  object: {spec: {restartPolicy: Never}, status: {containerStatuses: [{name: east/a, state: {terminated: {exitCode: 1}}}]}}
  members: {east: {phase: Running, containerStatuses: [{name: a, state: {running: {startedAt: null}}}]}}
  aggregated: {phase: Running, containerStatuses: [{name: east/a, state: {terminated: {exitCode: 1}}}]}
---
kind: v1 Service
onHub: {plural: services, spec: {type: LoadBalancer, ports: [{port: 80}]}}
defines: [retained, reflected, aggregated, healthy]
cases:
- rule: the revision that Argo Rollouts selects stays
  object: {spec: {selector: {app: a}}}
  observed: {spec: {selector: {app: b, rollouts-pod-template-hash: h}}}
  retained: {spec: {selector: {app: a, rollouts-pod-template-hash: h}}}
- rule: a plain Service is healthy and has nothing to report
  object: {spec: {type: ClusterIP}, status: {loadBalancer: {}}}
  healthy: true
  reflected: null
  members: {east: {loadBalancer: {ingress: [{ip: 192.0.2.1}]}}}
  aggregated: {loadBalancer: {}}
- rule: a balancer without an address is unhealthy
  object: {spec: {type: LoadBalancer}, status: {loadBalancer: {}, conditions: []}}
  healthy: false
  reflected: {loadBalancer: {}}
- rule: addresses merge with their ports, named ones first
  object: {spec: {type: LoadBalancer}}
  members:
    east: {loadBalancer: {ingress: [{ip: 192.0.2.1, ports: [{port: 443, protocol: TCP}]}]}}
    west: {loadBalancer: {ingress: [{ip: 192.0.2.1, ipMode: VIP, ports: [{port: 80, protocol: TCP}, {port: 443, protocol: TCP}]}, {hostname: w.example}]}}
  aggregated: {loadBalancer: {ingress: [{hostname: w.example}, {ip: 192.0.2.1, ipMode: VIP, ports: [{port: 80, protocol: TCP}, {port: 443, protocol: TCP}]}]}}
---
kind: networking.k8s.io/v1 Ingress
onHub: {plural: ingresses, spec: {defaultBackend: {service: {name: a, port: {number: 80}}}}}
defines: [aggregated, healthy, dependencies]
cases:
- {rule: a TLS entry may lack a secret, object: {spec: {tls: [{hosts: [a]}, {secretName: b}]}}, dependencies: [Secret b]}
- {rule: an address is healthy, object: {status: {loadBalancer: {ingress: [{hostname: a}]}}}, healthy: true}
- rule: addresses are sorted and have no mode
  object: {}
  members: {east: {loadBalancer: {ingress: [{ip: 192.0.2.2}]}}, west: {loadBalancer: {ingress: [{ip: 192.0.2.1}]}}}
  aggregated: {loadBalancer: {ingress: [{ip: 192.0.2.1}, {ip: 192.0.2.2}]}}
---
kind: multicluster.x-k8s.io/v1alpha1 ServiceImport
defines: [dependencies]
cases:
- rule: it needs the derived Service and its slices
  object: {}
  dependencies: ["EndpointSlice {kubernetes.io/service-name=derived-app}", Service derived-app]
---
kind: v1 PersistentVolumeClaim
onHub: {plural: persistentvolumeclaims, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}
defines: [retained, aggregated, healthy]
cases:
- rule: a size that the member has reached stays
  object: {spec: {resources: {requests: {storage: 1Gi}}}}
  observed: {spec: {resources: {requests: {storage: 2Gi}}}, status: {capacity: {storage: 2Gi}}}
  retained: {spec: {resources: {requests: {storage: 2Gi}}}}
- rule: a growth that failed can be taken back
  object: {spec: {resources: {requests: {storage: 2Gi}}}}
  observed: {spec: {resources: {requests: {storage: 9Ti}}}, status: {capacity: {storage: 1Gi}}}
  retained: {spec: {resources: {requests: {storage: 2Gi}}}}
- {rule: pending is unhealthy, object: {status: {phase: Pending}}, healthy: false}
- {rule: bound everywhere is bound, object: {}, members: {east: {phase: Bound}}, aggregated: {phase: Bound}}
- {rule: silence is not bound, object: {}, members: {east: {phase: Bound}, west: null}, aggregated: {phase: Pending}}
- {rule: nowhere is not bound, object: {}, members: {}, aggregated: {phase: Pending}}
- {rule: lost wins, object: {}, members: {east: {phase: Lost}, west: {phase: Pending}}, aggregated: {phase: Lost}}
---
kind: v1 PersistentVolume
onHub: {plural: persistentvolumes, spec: {accessModes: [ReadWriteOnce], capacity: {storage: 1Gi}, csi: {driver: example.com, volumeHandle: a}}}
defines: [aggregated]
cases:
- {rule: available outranks bound, object: {}, members: {east: {phase: Bound}, west: {phase: Available}}, aggregated: {phase: Available}}
---
kind: policy/v1 PodDisruptionBudget
onHub: {plural: poddisruptionbudgets, spec: {minAvailable: 1}}
defines: [reflected, aggregated, healthy]
cases:
- rule: too few healthy pods are unhealthy
  object: {status: {currentHealthy: 1, desiredHealthy: 2, observedGeneration: 1}}
  healthy: false
  reflected: {currentHealthy: 1, desiredHealthy: 2, expectedPods: 0, disruptionsAllowed: 0, observedGeneration: 1}
- rule: a failure outranks a lack of pods
  object: {metadata: {generation: 1}}
  members:
    east: {resourceTemplateGeneration: 1, conditions: [{type: DisruptionAllowed, status: "False", reason: InsufficientPods}]}
    west: {resourceTemplateGeneration: 1, conditions: [{type: DisruptionAllowed, status: "False", reason: SyncFailed}]}
  aggregated:
    {currentHealthy: 0, desiredHealthy: 0, expectedPods: 0, disruptionsAllowed: 0, observedGeneration: 1,
     conditions: [{type: DisruptionAllowed, status: "False", reason: SyncFailed, message: In west}]}
- rule: disrupted pods are named by cluster
  object: {}
  members: {east: {currentHealthy: 1, disruptedPods: {p: "2026-01-01T00:00:00Z"}}, west: {currentHealthy: 2}}
  aggregated: {currentHealthy: 3, desiredHealthy: 0, expectedPods: 0, disruptionsAllowed: 0, disruptedPods: {east/p: "2026-01-01T00:00:00Z"}}
---
kind: autoscaling/v2 HorizontalPodAutoscaler
onHub: {plural: horizontalpodautoscalers, spec: {maxReplicas: 9, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: a}}}
defines: [reflected, aggregated]
cases:
- rule: both counts add up
  object: {status: {currentMetrics: null}}
  members: {east: {currentReplicas: 1, desiredReplicas: 2}, west: {desiredReplicas: 3}}
  aggregated: {currentMetrics: null, currentReplicas: 1, desiredReplicas: 5}
- rule: each condition is the worst member's, and one that is not known is left out
  object: {}
  members:
    east: {conditions: [{type: AbleToScale, status: "True", reason: Ready}, {type: ScalingActive, status: "True"}, {type: ScalingLimited, status: "False"}]}
    west: {conditions: [{type: AbleToScale, status: "True", reason: Ready}, {type: ScalingActive, status: "False", reason: FailedGetResourceMetric}]}
  aggregated:
    desiredReplicas: 0
    conditions:
    - {type: AbleToScale, status: "True", reason: Ready}
    - {type: ScalingActive, status: "False", reason: FailedGetResourceMetric, message: In west}
---
kind: apiextensions.k8s.io/v1 CustomResourceDefinition
defines: [retained]
cases:
- rule: a placeholder gives way to the injected authority
  object: {spec: {conversion: {webhook: {clientConfig: {caBundle: Cg==}}}}}
  observed: {spec: {conversion: {webhook: {clientConfig: {caBundle: b3du}}}}}
  retained: {spec: {conversion: {webhook: {clientConfig: {caBundle: b3du}}}}}
---
kind: apiregistration.k8s.io/v1 APIService
defines: [retained]
cases:
- rule: so does any bundle, where injection is asked for
  object: {metadata: {annotations: {cert-manager.io/inject-ca-from: a/b}}, spec: {caBundle: aHVi}}
  observed: {spec: {caBundle: b3du}}
  retained: {annotations: {cert-manager.io/inject-ca-from: a/b}, spec: {caBundle: b3du}}
- rule: a bundle that a user wrote is sent
  object: {spec: {caBundle: aHVi}}
  observed: {spec: {caBundle: b3du}}
  retained: {spec: {caBundle: aHVi}}
---
kind: v1 ServiceAccount
defines: [retained]
cases:
- rule: the member's entries are appended
  object: {imagePullSecrets: [{name: a}]}
  observed: {secrets: [{name: token}], imagePullSecrets: [{name: b}, {name: a}]}
  retained: {imagePullSecrets: [{name: a}, {name: b}]}
- rule: but not those that the hub has withdrawn
  object: {metadata: {annotations: {flotilla.dev/withdrawn-pull-secrets: a}}}
  observed: {imagePullSecrets: [{name: b}, {name: a}]}
  retained: {annotations: {flotilla.dev/withdrawn-pull-secrets: a}, imagePullSecrets: [{name: b}]}
---
kind: example.com/v1 Deployment
defines: []
cases:
- {rule: Ready decides, object: {status: {conditions: [{type: Ready, status: 'False'}, {type: Available, status: 'True'}]}}, healthy: false}
- {rule: or else Available, object: {status: {conditions: [{type: Available, status: 'False'}]}}, healthy: false}
- {rule: ready is healthy, object: {metadata: {generation: 2}, status: {observedGeneration: 2, conditions: [{type: Ready, status: 'True'}]}}, healthy: true}
- {rule: not for an earlier generation, object: {metadata: {generation: 2}, status: {observedGeneration: 1}}, healthy: false}
- {rule: nor by an earlier condition, object: {metadata: {generation: 2}, status: {conditions: [{type: Ready, status: 'True', observedGeneration: 1}]}}, healthy: false}
- {rule: nor while stalled, object: {status: {conditions: [{type: Stalled, status: 'True'}]}}, healthy: false}
- {rule: nor while reconciling, object: {status: {conditions: [{type: Reconciling, status: 'True'}]}}, healthy: false}
- rule: another group's kind gets the defaults
  object: {spec: {replicas: 3}, status: {any: thing}}
  replicas: null
  components: []
  share: 1
  revised: {replicas: 3}
  observed: {spec: {replicas: 9}}
  retained: {spec: {replicas: 3}, status: {any: thing}}
  reflected: {any: thing}
  members: {east: {any: other}}
  aggregated: {any: thing}
  healthy: true
  dependencies: []
- {rule: no status reflects nothing, object: {}, reflected: null}
