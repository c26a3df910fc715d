# A template, for the chart's CronJob. These metrics are from kube-state-metrics.
{{- $cronJob := printf "{namespace=%q, cronjob=\"%s-backup\"}" .Release.Namespace (include "stoa.name" .) }}
name: stoa-backup
rules:
  - alert: StoaBackupFailed
    expr: |
      max(kube_cronjob_status_last_schedule_time{{ $cronJob }})
        > (max(kube_cronjob_status_last_successful_time{{ $cronJob }}) or vector(0))
      unless max(kube_cronjob_status_active{{ $cronJob }}) > 0
    for: 5m
    labels: {severity: warning, namespace: {{ quote .Release.Namespace }}}
    annotations:
      summary: The last backup by {{ include "stoa.name" . }}-backup failed, or left files out.
      description: Read its Job's log, which names what could not be read.
  - alert: StoaBackupMissing
    expr: |
      absent(
        time() - (
          max(kube_cronjob_status_last_successful_time{{ $cronJob }})
          or max(kube_cronjob_created{{ $cronJob }})
        ) < {{ .Values.backup.alertAfterHours }} * 3600
      )
    for: 15m
    labels: {severity: critical, namespace: {{ quote .Release.Namespace }}}
    annotations:
      summary: No backup by {{ include "stoa.name" . }}-backup is known to have succeeded in {{ .Values.backup.alertAfterHours }} hours.
      description: Its Jobs fail or hang, the CronJob is suspended or gone, or kube-state-metrics is not scraped.
