{{- with .Values.monitoring.prometheus }}
{{- if .enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  {{- include "stoa.metadata" (list $ "") | nindent 2 }}
    {{- with .labels }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
spec:
  selector:
    {{- include "stoa.anyOf" (list $ "api" "worker") | nindent 4 }}
  podMetricsEndpoints:
    - {port: metrics, interval: {{ .interval | quote }}}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  {{- include "stoa.metadata" (list $ "") | nindent 2 }}
    {{- with .labels }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
spec:
  {{- /* The file watches every job. The operator names this release's after the PodMonitor. */}}
  {{- $job := printf "job=\"%s/%s\"" $.Release.Namespace (include "stoa.name" $) }}
  {{- $groups := ($.Files.Get "files/alerts.yaml" | replace "job=~\".+\"" $job | fromYaml).groups }}
  {{- if and $.Values.backup.enabled (not $.Values.backup.restore) }}
  {{- $groups = tpl ($.Files.Get "files/backup-alerts.yaml") $ | fromYaml | append $groups }}
  {{- end }}
  {{- dict "groups" $groups | toYaml | nindent 2 }}
{{- end }}
{{- end }}
{{- with .Values.monitoring.dashboard }}
{{- if .enabled }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "stoa.metadata" (list $ "dashboard") | nindent 2 }}
    {{- with .labels }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
data:
  stoa.json: |
    {{- $.Files.Get "files/dashboard.json" | nindent 4 }}
{{- end }}
{{- end }}
