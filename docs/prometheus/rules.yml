# Alerting rules for the metrics that heartbeat writes. See ../many-hosts.md.
groups:
  - name: heartbeat
    rules:
      - alert: HeartbeatServiceDown
        expr: |
          heartbeat_service_up == 0
            unless ignoring (state) heartbeat_service_state{state=~"degraded|unknown_age"} == 1
            unless heartbeat_service_excused == 1
        for: 2m
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.service }} is down on {{ $labels.instance }}"
          description: "`heartbeat status` on that host says why."

      - alert: HeartbeatServiceDegraded
        expr: |
          heartbeat_service_up == 0
            and ignoring (state) heartbeat_service_state{state=~"degraded|unknown_age"} == 1
            unless heartbeat_service_excused == 1
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.service }} is degraded on {{ $labels.instance }}"
          description: "`heartbeat status` on that host says why."

      # node_exporter serves an old file for ever, so once runs stop, every other metric keeps its last value.
      # The age is taken at the time of the scrape, which makes the rule hold at any scrape interval.
      - alert: HeartbeatStopped
        expr: |
          timestamp(heartbeat_service_last_run_timestamp_seconds{service="heartbeat"})
            - heartbeat_service_last_run_timestamp_seconds{service="heartbeat"}
            > heartbeat_service_threshold_seconds{service="heartbeat"}
        labels:
          severity: critical
        annotations:
          summary: "heartbeat has stopped on {{ $labels.instance }}"
          description: "Its last run was {{ $value | humanizeDuration }} ago. Run `heartbeat doctor` there."

      - alert: HeartbeatMetricsMissing
        expr: |
          max_over_time(heartbeat_service_up{service="heartbeat"}[1d])
            unless on (job, instance) heartbeat_service_up{service="heartbeat"}
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: "heartbeat's metrics are gone from {{ $labels.instance }}"
          description: "The host or its node_exporter is down, or the metrics file was removed."

      - alert: HeartbeatCannotDeliver
        expr: heartbeat_undelivered_notices > 0
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: "heartbeat cannot deliver its notices on {{ $labels.instance }}"
          description: "`heartbeat status` on that host names the channel."
