{{- with .Values.backup.restore }}
{{- $own := list $ "restore" -}}
apiVersion: batch/v1
kind: Job
metadata:
  {{- /* A Job cannot be changed, so each try has a name of its own. */}}
  {{- include "stoa.metadata" (list $ (printf "restore-%d" $.Release.Revision)) | nindent 2 }}
spec:
  backoffLimit: 2
  template:
    metadata:
      {{- include "stoa.podMetadata" $own | nindent 6 }}
    spec:
      {{- include "stoa.pod" $own | nindent 6 }}
      restartPolicy: Never
      containers:
        - {{ include "stoa.container" $own | indent 10 | trim }}
          workingDir: /backups
          args: [restore, {{ quote . }}]
{{- end }}
