# Left as they are, these give a trial on one node, with its own Postgres and Redis. See docs/deployment.md.

# What the names of the release's objects begin with. By default the release's name, with "-stoa" unless it has that.
fullnameOverride: ""

image:
  repository: stoa
  # By default the chart's appVersion. It may end in "@sha256:…".
  tag: ""
  pullPolicy: IfNotPresent
  # Names of Secrets.
  pullSecrets: []

# The address that people use, which may have a sub-path. The Ingress and the HTTPRoute take their host and path from it.
publicUrl: ""
# The ranges of the ingress controller's pods. Without them everyone shares one address's limit on wrong passwords.
trustedProxies: []
# Private ranges that agents may reach, such as 10.20.0.0/16. The network policy opens its `ports` there too.
allowPrivate: []
maxUploadMb: 1000

# A Secret with `secret-key`, and with `admin-password`, `postgres-password` and `redis-password` where those are used.
# Without one the chart generates them, once. Tools that only render the chart, as Argo CD does, need one.
existingSecret: ""

admin:
  # The first admin. Without one the API logs a set-up link.
  email: ""

# The first model. Models can also be added in the app.
model:
  url: ""
  name: ""
  protocol: openai
  keySecret: {name: "", key: key}

postgres:
  # A Secret with the URL of your own server. Without one a single server is bundled.
  urlSecret: {name: "", key: url}
  bundled:
    image: postgres:17
    size: 10Gi
    storageClass: ""
    resources:
      requests: {cpu: 100m, memory: 256Mi}
      limits: {memory: 1Gi}

redis:
  # A Secret with the URL of your own server. Without one a single server is bundled.
  urlSecret: {name: "", key: url}
  bundled:
    image: redis:7.4
    maxMemory: 512mb
    resources:
      requests: {cpu: 50m, memory: 64Mi}
      limits: {memory: 768Mi}

# A ConfigMap with private certificate authorities, trusted beside the public ones. It is mounted at /etc/stoa/ca.crt.
caConfigMap: {name: "", key: ca.crt}

# The shared volume, with everyone's files.
volume:
  existingClaim: ""
  # ReadWriteOnce keeps every pod on one node. ReadWriteMany spreads them, and adds disruption budgets.
  accessMode: ReadWriteOnce
  size: 20Gi
  storageClass: ""

api:
  # Used when autoscaling is off.
  replicas: 2
  autoscaling:
    enabled: true
    minReplicas: 2
    maxReplicas: 6
    cpuPercent: 70
  # How long a stopping pod goes on serving, while proxies learn that it is going.
  drainSeconds: 10
  # How long it then waits for the requests in hand.
  graceSeconds: 25
  resources:
    requests: {cpu: 250m, memory: 128Mi}
    limits: {memory: 1Gi}

worker:
  # Used when autoscaling is off.
  replicas: 2
  # Needs KEDA.
  autoscaling:
    enabled: false
    minReplicas: 1
    maxReplicas: 10
    # Queued and running runs for each worker.
    jobsPerWorker: 50
  # Runs at once in one worker.
  concurrency: 200
  # Keep it well under the pod's limit, at which the kernel kills the worker along with the command.
  commandMemoryMb: 2000
  # How long a stopping pod waits for the steps in hand. A command that lasts longer is killed.
  graceSeconds: 120
  resources:
    requests: {cpu: 250m, memory: 512Mi}
    limits: {memory: 4Gi}

service:
  type: ClusterIP
  port: 80
  annotations: {}

ingress:
  enabled: false
  className: ""
  # The Secret with the certificate, for a publicUrl with https. Without one the controller uses its default.
  tlsSecret: ""
  # Added to those for ingress-nginx, which they can replace.
  annotations: {}

httpRoute:
  enabled: false
  parentRefs: []
  annotations: {}

# Commands can connect directly to any host at one port from 32768 to 60999, so no rule may open one of those.
networkPolicy:
  enabled: true
  # Who may reach the API, as a policy's `from`. Empty means anyone.
  apiFrom: []
  # Who may reach the metrics port: Prometheus and KEDA.
  metricsFrom:
    - namespaceSelector: {}
  # TCP ports that are open at public addresses, and in allowPrivate.
  ports: [80, 443, 465, 587]
  # Where your own stores are. An empty `to` means that port at any address.
  postgres: {port: 5432, to: []}
  redis: {port: 6379, to: []}
  # More egress rules, each with numbered ports: for a private identity provider, mail server or further model.
  extraEgress: []

traces:
  # An OTLP collector that speaks http/protobuf, such as http://collector.monitoring:4318.
  endpoint: ""

monitoring:
  # A PodMonitor and a PrometheusRule. Needs the Prometheus operator.
  prometheus:
    enabled: false
    interval: 30s
    labels: {}
  # A ConfigMap for Grafana's sidecar.
  dashboard:
    enabled: false
    labels: {grafana_dashboard: "1"}

backup:
  enabled: false
  schedule: "17 3 * * *"
  timeZone: Etc/UTC
  keep: 7
  # With monitoring.prometheus, StoaBackupMissing fires after this long without a success. Keep it above the schedule's gaps.
  alertAfterHours: 26
  existingClaim: ""
  size: 100Gi
  storageClass: ""
  # The name of a file on the backups' volume. While it is set, a Job restores it and nothing else of Stoa runs.
  restore: ""

# For the pods that back up, restore and test.
upkeep:
  resources:
    requests: {cpu: 100m, memory: 128Mi}
    limits: {memory: 1Gi}

# More variables from docs/configuration.md, such as STOA_RUNS_PER_USER: 8.
settings: {}

# These apply to every pod that runs Stoa's image.
pods:
  # Entries of a container's `env`, for values that come from Secrets.
  env: []
  annotations: {}
  labels: {}
  nodeSelector: {}
  tolerations: []
  priorityClassName: ""
  # Listens on IPv6 as well, for clusters whose pods have no other address.
  ipv6: false
  volumes: []
  volumeMounts: []
  securityContext:
    runAsUser: 10001
    runAsGroup: 10001
    fsGroup: 10001
