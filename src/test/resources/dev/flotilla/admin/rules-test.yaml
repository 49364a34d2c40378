# Cases for `promtool test rules`.
rule_files: [../../../../../../config/prometheus/rules.yaml]
tests:
  - name: a failed rollout, a stalled one and lasting drift each alert, and a wait for an approval does not
    interval: 1m
    input_series:
      - {series: 'flotilla_leader{job="f", instance="a"}', values: 1x40}
      - {series: 'flotilla_rollouts{job="f", instance="a", state="RolledBack"}', values: 1x40}
      - {series: 'flotilla_rollouts{job="f", instance="a", state="Halted"}', values: 0x40}
      - {series: 'flotilla_rollouts{job="f", instance="a", state="Stalled"}', values: 1x40}
      - {series: 'flotilla_rollouts{job="f", instance="a", state="AwaitingApproval"}', values: 1x40}
      - {series: 'flotilla_drifted_copies{job="f", instance="a"}', values: 2x40}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 35m
        exp_samples:
          - {labels: '{alertname="FlotillaRolloutFailed"}', value: 1}
          - {labels: '{alertname="FlotillaRolloutStalled"}', value: 1}
          - {labels: '{alertname="FlotillaCopiesDrifted"}', value: 1}
  - name: a standby's waiting queue is no alert, and a dead member is only one
    interval: 1m
    input_series:
      - {series: 'flotilla_leader{job="f", instance="a"}', values: 1x20}
      - {series: 'flotilla_leader{job="f", instance="b"}', values: 0x20}
      - {series: 'flotilla_queue_age_seconds{job="f", instance="b", stage="detector"}', values: 600x20}
      - {series: 'flotilla_cluster_ready{job="f", instance="a", cluster="east"}', values: 0x20}
      - {series: 'flotilla_informers{job="f", instance="a", cluster="east", state="stale"}', values: 3x20}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 15m
        exp_samples: [{labels: '{alertname="FlotillaClusterNotReady"}', value: 1}]
  - name: the first eviction from a cluster is noticed, and so is the lack of a leader
    interval: 1m
    input_series:
      - {series: 'flotilla_leader{job="f", instance="a"}', values: 0x20}
      - {series: 'flotilla_evictions_total{job="f", instance="a", cluster="east"}', values: _x12 1x8}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 15m
        exp_samples:
          - {labels: '{alertname="FlotillaHasNoLeader"}', value: 1}
          - {labels: '{alertname="FlotillaEvicting"}', value: 1}
  - name: a failed relief, an impaired autoscaler and stale endpoints are noticed
    interval: 1m
    input_series:
      - {series: 'flotilla_leader{job="f", instance="a"}', values: 1x20}
      - {series: 'flotilla_reliefs_total{job="f", instance="a", outcome="failed"}', values: 0x12 1x8}
      - {series: 'flotilla_autoscalers_impaired{job="f", instance="a"}', values: 1x20}
      - {series: 'flotilla_services_stale{job="f", instance="a"}', values: 1x20}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 5m
        exp_samples: []
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 15m
        exp_samples:
          - {labels: '{alertname="FlotillaAutoscalerImpaired"}', value: 1}
          - {labels: '{alertname="FlotillaEndpointsStale"}', value: 1}
          - {labels: '{alertname="FlotillaReliefFailing"}', value: 1}
  - name: a tripped brake and a failed failback are noticed, and an idle budget is not
    interval: 1m
    input_series:
      - {series: 'flotilla_leader{job="f", instance="a"}', values: 1x20}
      - {series: 'flotilla_deletion_budget_tripped{job="f", instance="a", budget="default"}', values: 0x12 1x8}
      - {series: 'flotilla_deletion_budget_tripped{job="f", instance="a", budget="idle"}', values: 0x20}
      - {series: 'flotilla_failbacks_total{job="f", instance="a", outcome="failed"}', values: 0x12 1x8}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 15m
        exp_samples:
          - {labels: '{alertname="FlotillaDeletionsHeld"}', value: 1}
          - {labels: '{alertname="FlotillaFailbackFailing"}', value: 1}
  - name: workloads that stay unhealthy, refused or unplaced are noticed, and a passing state is not
    interval: 1m
    input_series:
      - {series: 'flotilla_leader{job="f", instance="a"}', values: 1x20}
      - {series: 'flotilla_workloads{job="f", instance="a", state="unhealthy"}', values: 2x20}
      - {series: 'flotilla_workloads{job="f", instance="a", state="failing"}', values: 1x20}
      - {series: 'flotilla_workloads{job="f", instance="a", state="unplaced"}', values: 1x20}
      - {series: 'flotilla_workloads{job="f", instance="a", state="progressing"}', values: 9x20}
      - {series: 'flotilla_workloads{job="g", instance="b", state="unhealthy"}', values: 0x10 1x10}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 15m
        exp_samples:
          - {labels: '{alertname="FlotillaWorkloadsUnhealthy"}', value: 1}
          - {labels: '{alertname="FlotillaWorkloadsUnapplied"}', value: 1}
          - {labels: '{alertname="FlotillaWorkloadsUnplaced"}', value: 1}
  - name: a held member, an old snapshot and credentials near their end alert, and lasting ones do not
    interval: 1m
    input_series:
      - {series: 'flotilla_leader{job="f", instance="a"}', values: 1x300}
      - {series: 'flotilla_cluster_held{job="f", instance="a", cluster="east"}', values: 1x300}
      - {series: 'flotilla_snapshot_time_seconds{job="f", instance="a"}', values: 0x300}
      - {series: 'flotilla_credential_expiry_seconds{job="f", cluster="hub", credential="hub-certificate"}', values: 600000x300}
      - {series: 'flotilla_credential_expiry_seconds{job="f", cluster="east", credential="member-token"}', values: 600000x300}
      - {series: 'flotilla_credential_expiry_seconds{job="f", cluster="west", credential="member-token"}', values: 50000x300}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 4h
        exp_samples:
          - {labels: '{alertname="FlotillaDeliveryHeld"}', value: 1}
          - {labels: '{alertname="FlotillaSnapshotOld"}', value: 1}
          - {labels: '{alertname="FlotillaCertificateExpiring"}', value: 1}
          - {labels: '{alertname="FlotillaTokenExpiring"}', value: 1}
  - name: one release does not hide that another is gone
    interval: 1m
    input_series:
      - {series: 'flotilla_leader{job="f", instance="a"}', values: 1x30}
      - {series: 'flotilla_leader{job="g", instance="b"}', values: 1x5}
    promql_expr_test:
      - expr: count by (alertname, job) (ALERTS{alertstate="firing"})
        eval_time: 20m
        exp_samples: [{labels: '{alertname="FlotillaDown", job="g"}', value: 1}]
