# promtool test rules rules.test.yml
rule_files: [rules.yml]
evaluation_interval: 1m

tests:
  - name: a lasting failure is down, and a single bad result is not
    interval: 1m
    input_series:
      - { series: 'heartbeat_service_up{instance="web-1", service="db"}', values: 1 0 1 1 0 0 0 1 }
      - { series: 'heartbeat_service_state{instance="web-1", service="db", state="degraded"}', values: 0x7 }
      - { series: 'heartbeat_service_excused{instance="web-1", service="db"}', values: 0x7 }
    alert_rule_test:
      - { eval_time: 1m, alertname: HeartbeatServiceDown, exp_alerts: [] }
      - eval_time: 6m
        alertname: HeartbeatServiceDown
        exp_alerts:
          - exp_labels: { instance: web-1, service: db, severity: critical }
            exp_annotations:
              summary: db is down on web-1
              description: "`heartbeat status` on that host says why."
      - { eval_time: 7m, alertname: HeartbeatServiceDown, exp_alerts: [] }

  - name: a degraded service is a warning, and a muted one is nothing
    interval: 1m
    input_series:
      - { series: 'heartbeat_service_up{instance="web-1", service="disk"}', values: 0x20 }
      - { series: 'heartbeat_service_state{instance="web-1", service="disk", state="degraded"}', values: 1x20 }
      - { series: 'heartbeat_service_up{instance="web-1", service="muted"}', values: 0x20 }
      - { series: 'heartbeat_service_excused{instance="web-1", service="muted"}', values: 1x20 }
    alert_rule_test:
      - { eval_time: 20m, alertname: HeartbeatServiceDown, exp_alerts: [] }
      - eval_time: 20m
        alertname: HeartbeatServiceDegraded
        exp_alerts:
          - exp_labels: { instance: web-1, service: disk, severity: warning }
            exp_annotations:
              summary: disk is degraded on web-1
              description: "`heartbeat status` on that host says why."

  - name: runs stop on one of two hosts
    interval: 1m
    input_series:
      - series: 'heartbeat_service_last_run_timestamp_seconds{instance="web-1", service="heartbeat"}'
        values: 0+60x5 300x5
      - series: 'heartbeat_service_last_run_timestamp_seconds{instance="web-2", service="heartbeat"}'
        values: 0+60x10
      - { series: 'heartbeat_service_threshold_seconds{instance="web-1", service="heartbeat"}', values: 180x10 }
      - { series: 'heartbeat_service_threshold_seconds{instance="web-2", service="heartbeat"}', values: 180x10 }
    alert_rule_test:
      - { eval_time: 8m, alertname: HeartbeatStopped, exp_alerts: [] }
      - eval_time: 9m
        alertname: HeartbeatStopped
        exp_alerts:
          - exp_labels: { instance: web-1, service: heartbeat, severity: critical }
            exp_annotations:
              summary: heartbeat has stopped on web-1
              description: Its last run was 4m 0s ago. Run `heartbeat doctor` there.

  - name: one of two hosts disappears
    interval: 1m
    input_series:
      - { series: 'heartbeat_service_up{job="node", instance="web-1", service="heartbeat"}', values: 1x4 stale }
      - { series: 'heartbeat_service_up{job="node", instance="web-2", service="heartbeat"}', values: 1x10 }
    alert_rule_test:
      - { eval_time: 9m, alertname: HeartbeatMetricsMissing, exp_alerts: [] }
      - eval_time: 10m
        alertname: HeartbeatMetricsMissing
        exp_alerts:
          - exp_labels: { job: node, instance: web-1, service: heartbeat, severity: critical }
            exp_annotations:
              summary: heartbeat's metrics are gone from web-1
              description: The host or its node_exporter is down, or the metrics file was removed.

  - name: a channel keeps refusing
    interval: 1m
    input_series:
      - { series: 'heartbeat_undelivered_notices{instance="web-1"}', values: 0 2x15 }
    alert_rule_test:
      - { eval_time: 15m, alertname: HeartbeatCannotDeliver, exp_alerts: [] }
      - eval_time: 16m
        alertname: HeartbeatCannotDeliver
        exp_alerts:
          - exp_labels: { instance: web-1, severity: warning }
            exp_annotations:
              summary: heartbeat cannot deliver its notices on web-1
              description: "`heartbeat status` on that host names the channel."
