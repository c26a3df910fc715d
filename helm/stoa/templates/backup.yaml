{{- $own := list . "backup" }}
{{- with .Values.backup }}
{{- if and (or .enabled .restore) (not .existingClaim) }}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  {{- include "stoa.metadata" (list $ "backups") | nindent 2 }}
  annotations:
    helm.sh/resource-policy: keep
spec:
  accessModes: [ReadWriteOnce]
  {{- include "stoa.storage" . | nindent 2 }}
{{- end }}
{{- if and .enabled (not .restore) }}
---
apiVersion: batch/v1
kind: CronJob
metadata:
  {{- include "stoa.metadata" $own | nindent 2 }}
spec:
  schedule: {{ .schedule | quote }}
  timeZone: {{ .timeZone | quote }}
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      backoffLimit: 1
      {{- /* A second try would leave the same files out, and its archive would push out another night's. */}}
      podFailurePolicy:
        rules:
          - action: FailJob
            onExitCodes: {containerName: backup, operator: In, values: [3]}
      template:
        metadata:
          {{- include "stoa.podMetadata" $own | nindent 10 }}
        spec:
          {{- include "stoa.pod" $own | nindent 10 }}
          restartPolicy: Never
          containers:
            - {{ include "stoa.container" $own | indent 14 | trim }}
              workingDir: /backups
              command: [tini, -g, --, sh, -ec]
              {{- /* Old ones go only once there is a new one. A backup that leaves files out fails, but is written. */}}
              args:
                - |
                  file="stoa-`date -u +%Y%m%dT%H%M%SZ`.tar.gz" status=0
                  stoa backup "$file" || status=3
                  test -e "$file"
                  ls -r stoa-*Z.tar.gz | tail -n +{{ add1 .keep }} | xargs -r rm -v
                  exit "$status"
{{- end }}
{{- end }}
