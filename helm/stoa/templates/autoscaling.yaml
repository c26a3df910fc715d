{{- $name := include "stoa.name" . }}
{{- range list "api" "worker" }}
{{- $it := (get $.Values .).autoscaling }}
{{- if and $it.enabled (gt (int $it.minReplicas) (int $it.maxReplicas)) }}
{{- fail (printf "%s.autoscaling: minReplicas is above maxReplicas" .) }}
{{- end }}
{{- end }}
{{- if not .Values.backup.restore }}
{{- with .Values.api.autoscaling }}
{{- if .enabled }}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  {{- include "stoa.metadata" (list $ "api") | nindent 2 }}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: {{ $name }}-api}
  minReplicas: {{ .minReplicas }}
  maxReplicas: {{ .maxReplicas }}
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: {type: Utilization, averageUtilization: {{ .cpuPercent }}}
{{- end }}
{{- end }}
{{- with .Values.worker.autoscaling }}
{{- if .enabled }}
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  {{- include "stoa.metadata" (list $ "worker") | nindent 2 }}
spec:
  scaleTargetRef: {name: {{ $name }}-worker}
  minReplicaCount: {{ .minReplicas }}
  maxReplicaCount: {{ .maxReplicas }}
  advanced:
    horizontalPodAutoscalerConfig:
      behavior:
        {{- /* Slowly, since a worker that is stopped may cut a long command short. */}}
        scaleDown:
          stabilizationWindowSeconds: 600
          policies: [{type: Pods, value: 1, periodSeconds: 120}]
  triggers:
    - type: metrics-api
      metricType: AverageValue
      metadata:
        url: http://{{ $name }}-metrics.{{ $.Release.Namespace }}.svc:9780/load
        valueLocation: jobs
        targetValue: {{ int .jobsPerWorker | quote }}
{{- end }}
{{- end }}
{{- end }}
