fullnameOverride: agents
publicUrl: https://tools.example.com:8443/stoa/
allowPrivate: [10.20.0.0/16]
maxUploadMb: 1000000
model: {url: "http://ollama.models:11434/v1", name: small}
volume: {existingClaim: files, accessMode: ReadWriteMany}
api: {replicas: 3, autoscaling: {enabled: false}, drainSeconds: 0}
service: {type: LoadBalancer, port: 8080, annotations: {example.com/internal: "true"}}
httpRoute:
  enabled: true
  parentRefs: [{name: public, namespace: gateways, sectionName: https}]
networkPolicy:
  metricsFrom: []
  extraEgress:
    - to: [{ipBlock: {cidr: 10.40.0.5/32}}]
      ports: [{port: 25}, {port: 8000, endPort: 8100}]
settings: {STOA_APPROVAL_TIMEOUT_SECONDS: 2592000, STOA_AUTO_TITLES: false, STOA_LOG: debug}
pods:
  env:
    - name: OTEL_EXPORTER_OTLP_HEADERS
      valueFrom: {secretKeyRef: {name: collector, key: headers}}
  annotations: {example.com/owner: platform}
  labels: {team: platform}
  nodeSelector: {pool: agents}
  tolerations: [{key: agents, operator: Exists}]
  ipv6: true
  volumes: [{name: tools, persistentVolumeClaim: {claimName: tools}}]
  volumeMounts: [{name: tools, mountPath: /opt/tools, readOnly: true}]
  securityContext: {runAsUser: 20000, fsGroup: null}
