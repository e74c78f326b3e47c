# Routing for heartbeat's alerts, whether they come from the `alertmanager` channel or from rules.yml.
route:
  receiver: ops
  # With no host among these labels, an outage that many hosts see is one notification.
  group_by: [alertname, service]
  # Longer than a tick, so that every host has had a run before the first notification goes out.
  group_wait: 90s
  group_interval: 5m
  repeat_interval: 4h
  routes:
    # From labels = { team = "db" } in a host's [settings].
    - matchers: ['team="db"']
      receiver: db

inhibit_rules:
  # What a stopped heartbeat last said about its services is no longer news.
  - source_matchers: ['alertname="HeartbeatStopped"']
    target_matchers: ['alertname=~"HeartbeatService(Down|Degraded)|HeartbeatCannotDeliver"']
    equal: [instance]

receivers:
  - name: ops
    webhook_configs:
      - url: https://hooks.example.org/ops
  - name: db
    webhook_configs:
      - url: https://hooks.example.org/db
