# Alerts for Flotilla. They expect each replica to be scraped, under one job for each control plane.
groups:
  - name: flotilla
    rules:
      - alert: FlotillaDown
        expr: |
          absent(flotilla_leader)
          or (max by (job) (max_over_time(flotilla_leader[1h])) unless max by (job) (flotilla_leader)) and on () flotilla_leader
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: No Flotilla replica can be scraped.
          description: Check its pods, and that the scraper's token may get /actuator/prometheus.
      - alert: FlotillaHasNoLeader
        expr: max by (job) (flotilla_leader) == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: No replica runs the stages, so nothing is delivered and nothing fails over.
          description: /actuator/health/readiness gives the reason.
      - alert: FlotillaHubUnreachable
        expr: flotilla_hub_reachable == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} cannot use the hub."
          description: Members keep running what they have. The replica's log gives the cause.
      - alert: FlotillaReplicaNotReady
        expr: flotilla_ready == 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} could not take over."
          description: /actuator/health/readiness gives the reason.
      - alert: FlotillaClusterNotReady
        expr: max by (job, cluster) (flotilla_cluster_ready) == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: The member {{ $labels.cluster }} is not ready.
          description: Its Ready condition gives the reason. Restore it, or drain it.
      - alert: FlotillaDeliveryHeld
        expr: max by (job, cluster) (flotilla_cluster_held) == 1
        labels: {severity: critical}
        annotations:
          summary: Nothing is delivered to {{ $labels.cluster }}, since the hub is restored or new.
          description: Review with flotilla recovery status, and go on with flotilla recovery accept.
      - alert: FlotillaSnapshotOld
        expr: time() - max by (job) (flotilla_snapshot_time_seconds) > 3 * 3600
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: The hub has had no snapshot for three hours.
          description: Look at the Jobs of the CronJob that takes them, and at the room on their volume.
      - alert: FlotillaCertificateExpiring
        expr: min by (job, cluster, credential) (flotilla_credential_expiry_seconds{credential!~".*-token"}) - time() < 21 * 86400
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: The {{ $labels.credential }} of {{ $labels.cluster }} ends within three weeks.
          description: Renew it. For the chart's own, helm upgrade does.
      - alert: FlotillaTokenExpiring
        expr: min by (job, cluster, credential) (flotilla_credential_expiry_seconds{credential=~".*-token"}) - time() < 20 * 3600
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: The {{ $labels.credential }} of {{ $labels.cluster }} ends within 20 hours.
          description: Its renewal fails, or nothing renews it. For a member, run flotilla join again.
      - alert: FlotillaInformersBehind
        expr: |
          sum by (job, instance, cluster) (flotilla_informers{state!="watching"}) > 0
          unless on (job, instance, cluster) flotilla_cluster_ready == 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Some kind in {{ $labels.cluster }} cannot be listed or watched.
          description: /actuator/informers names the kind and the error.
      - alert: FlotillaQueueStuck
        expr: |
          flotilla_queue_age_seconds > 120
          and on (job, instance) flotilla_leader == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Work has waited over two minutes for the stage {{ $labels.stage }}.
          description: Look for a slow hub or member, and at flotilla.hub-workers and flotilla.member-workers.
      - alert: FlotillaReconcileErrors
        expr: sum by (job, stage, cluster) (rate(flotilla_reconcile_errors_total[10m])) > 0
        for: 20m
        labels: {severity: warning}
        annotations:
          summary: The stage {{ $labels.stage }} keeps failing in {{ $labels.cluster }}.
          description: The log names the objects, and flotilla explain says what to do for each.
      - alert: FlotillaPropagationSlow
        expr: histogram_quantile(0.9, sum by (job, le) (rate(flotilla_propagation_latency_seconds_bucket[10m]))) > 30
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: One change in ten takes over 30 seconds to reach a member.
          description: The queue ages show which stage is behind.
      - alert: FlotillaWorkloadsUnhealthy
        expr: max by (job, state) (flotilla_workloads{state="unhealthy"}) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} workloads have a copy that does not work."
          description: The Workloads page, filtered by that state, gives each cause.
      - alert: FlotillaWorkloadsUnapplied
        expr: max by (job, state) (flotilla_workloads{state="failing"}) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} workloads are refused, so members run older content or none."
          description: The Workloads page, filtered by that state, gives each cause.
      - alert: FlotillaWorkloadsUnplaced
        expr: max by (job, state) (flotilla_workloads{state="unplaced"}) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} workloads cannot be scheduled as asked."
          description: The Workloads page, filtered by that state, gives each cause.
      - alert: FlotillaWorkloadsUnsettled
        expr: max by (job, state) (flotilla_workloads{state=~"progressing|unknown|held|waiting"}) > 0
        for: 2h
        labels: {severity: info}
        annotations:
          summary: "Workloads have been in the state {{ $labels.state }} for two hours."
          description: The Workloads page, filtered by that state, gives each cause.
      - alert: FlotillaRolloutFailed
        expr: max by (job, state) (flotilla_rollouts{state=~"RolledBack|Halted"}) > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} templates differ from what members run, since their rollout is {{ $labels.state }}."
          description: kubectl get rolloutrecords -A names them, and flotilla rollout status gives the cause.
      - alert: FlotillaRolloutStalled
        expr: max by (job) (flotilla_rollouts{state="Stalled"}) > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} rollouts have neither advanced nor failed for twice their deadline."
          description: flotilla rollout status says what each waits for.
      - alert: FlotillaCopiesDrifted
        expr: max by (job) (flotilla_drifted_copies) > 0
        for: 30m
        labels: {severity: info}
        annotations:
          summary: "{{ $value }} copies differ from their templates."
          description: The events Drifted and RepairUndone name them, and flotilla explain shows the fields.
      - alert: FlotillaInterpreterErrors
        expr: sum by (job, source, operation) (rate(flotilla_interpreter_calls_seconds_count{outcome="error"}[10m])) > 0
        for: 20m
        labels: {severity: warning}
        annotations:
          summary: An interpreter keeps failing at {{ $labels.operation }}.
          description: /actuator/customizations names it and gives its last error.
      - alert: FlotillaDeletionsHeld
        expr: max by (job, budget) (flotilla_deletion_budget_tripped) > 0
        labels: {severity: critical}
        annotations:
          summary: The deletion budget {{ $labels.budget }} has tripped.
          description: flotilla deletions list shows what is held. Undo the change, or approve it.
      - alert: FlotillaFailbackFailing
        expr: sum by (job) (increase(flotilla_failbacks_total{outcome="failed"}[30m])) > 0
        labels: {severity: warning}
        annotations:
          summary: Replicas could not return to a recovered cluster, and stay where they were.
          description: The events with the reason FailbackFailed name the workloads and the cluster.
      - alert: FlotillaReliefFailing
        expr: sum by (job) (increase(flotilla_reliefs_total{outcome="failed"}[30m])) > 0
        labels: {severity: warning}
        annotations:
          summary: Replicas that a member cannot schedule did not start elsewhere either.
          description: The events with the reason ReliefFailed name the workloads and the cluster.
      - alert: FlotillaAutoscalerImpaired
        expr: max by (job) (flotilla_autoscalers_impaired) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: A FederatedHPA cannot scale, or cannot read every member.
          description: kubectl describe federatedhpa shows the cause in its conditions.
      - alert: FlotillaEndpointsStale
        expr: max by (job) (flotilla_services_stale and flotilla_leader == 1) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Other clusters may be sending traffic to endpoints that have gone.
          description: The MultiClusterService's conditions, or the ServiceExport's events, name the provider.
      - alert: FlotillaEvicting
        expr: |
          sum by (job, cluster) (increase(flotilla_evictions_total[10m])) > 0
          or sum by (job, cluster) (flotilla_evictions_total unless flotilla_evictions_total offset 10m) > 0
        labels: {severity: info}
        annotations:
          summary: Workloads are being evicted from {{ $labels.cluster }}.
          description: This is expected during a drain or a failover.
