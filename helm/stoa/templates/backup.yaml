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
              {{- /* Old ones go only once a new one is whole. */}}
              args:
                - |
                  stoa backup "stoa-`date -u +%Y%m%dT%H%M%SZ`.tar.gz"
                  ls -r stoa-*Z.tar.gz | tail -n +{{ add1 .keep }} | xargs -r rm -v
{{- end }}
{{- end }}
