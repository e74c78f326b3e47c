# heartbeat as a CronJob. See ../many-hosts.md.
# kubectl create secret generic heartbeat --from-literal=PING_URL=https://…
apiVersion: v1
kind: ConfigMap
metadata:
  name: heartbeat
data:
  heartbeat.toml: |
    [settings]
    host = "prod-cluster"
    tick = "1m"
    deadman_url = "${PING_URL}"

    [[checks]]
    name = "shop"
    type = "url-health"
    url = "http://shop.default.svc/healthz"

    [[channels]]
    type = "alertmanager"
    urls = ["http://alertmanager-0.alertmanager:9093", "http://alertmanager-1.alertmanager:9093"]
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: heartbeat
spec:
  # ReadWriteOnce will do where the storage driver lacks this mode.
  accessModes: [ReadWriteOncePod]
  resources:
    requests:
      storage: 1Gi
---
apiVersion: batch/v1
kind: CronJob
metadata:
  name: heartbeat
spec:
  schedule: "* * * * *"
  # The lock does not hold between pods.
  concurrencyPolicy: Forbid
  startingDeadlineSeconds: 60
  jobTemplate:
    spec:
      # The next run is the retry.
      backoffLimit: 0
      activeDeadlineSeconds: 600
      template:
        spec:
          restartPolicy: Never
          automountServiceAccountToken: false
          securityContext:
            runAsNonRoot: true
            runAsUser: 1000
            fsGroup: 1000
            fsGroupChangePolicy: OnRootMismatch
          containers:
            - name: heartbeat
              image: registry.example.org/heartbeat:2.0.0
              args: [run, --config, /etc/heartbeat/heartbeat.toml, --dir, /data/heartbeat]
              envFrom:
                - secretRef: { name: heartbeat }
              volumeMounts:
                - { name: config, mountPath: /etc/heartbeat, readOnly: true }
                - { name: data, mountPath: /data }
          volumes:
            - name: config
              configMap: { name: heartbeat }
            - name: data
              persistentVolumeClaim: { claimName: heartbeat }
