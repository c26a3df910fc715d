image: {repository: registry.example.com/stoa, tag: "0.1.0", pullSecrets: [registry]}
publicUrl: https://stoa.example.com
trustedProxies: [10.244.0.0/16]
existingSecret: stoa-keys
admin: {email: ada@example.com}
model:
  url: https://models.example.com/v1
  name: large
  keySecret: {name: stoa-model}
postgres: {urlSecret: {name: stoa-postgres}}
redis: {urlSecret: {name: stoa-redis}}
caConfigMap: {name: company-ca}
volume: {accessMode: ReadWriteMany, storageClass: shared, size: 200Gi}
worker: {autoscaling: {enabled: true}}
ingress: {enabled: true, className: nginx, tlsSecret: stoa-tls}
networkPolicy:
  apiFrom:
    - namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: ingress}}
  postgres: {to: [{ipBlock: {cidr: 10.30.0.0/24}}]}
  redis: {port: 6380}
traces: {endpoint: "http://collector.monitoring:4318"}
monitoring:
  prometheus: {enabled: true, labels: {release: prometheus}}
  dashboard: {enabled: true}
backup: {enabled: true}
