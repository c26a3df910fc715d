{{- range $component := .Values.backup.restore | empty | ternary (list "api" "worker") list }}
{{- $it := get $.Values $component }}
{{- $own := list $ $component }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "stoa.metadata" $own | nindent 2 }}
spec:
  {{- if not $it.autoscaling.enabled }}
  replicas: {{ $it.replicas }}
  {{- end }}
  strategy:
    type: RollingUpdate
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  selector:
    matchLabels:
      {{- include "stoa.selector" $own | nindent 6 }}
  template:
    metadata:
      {{- include "stoa.podMetadata" $own | nindent 6 }}
    spec:
      {{- include "stoa.pod" $own | nindent 6 }}
      terminationGracePeriodSeconds: {{ add ($it.drainSeconds | default 0) $it.graceSeconds 10 }}
      containers:
        - {{ include "stoa.container" $own | indent 10 | trim }}
          args: [{{ $component }}]
          ports:
            {{- if eq $component "api" }}
            - {name: http, containerPort: 8780}
            {{- end }}
            - {name: metrics, containerPort: 9780}
          {{- /* Nothing answers until the schema is migrated, by this pod or by the one that holds the lock. */}}
          startupProbe:
            httpGet: {path: /healthz, port: metrics}
            periodSeconds: 2
            failureThreshold: 300
          livenessProbe:
            httpGet: {path: /healthz, port: metrics}
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /readyz, port: {{ eq $component "api" | ternary "http" "metrics" }}}
            periodSeconds: 4
            timeoutSeconds: 4
            failureThreshold: 2
{{- end }}
