{{- if not .Values.volume.existingClaim -}}
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  {{- include "stoa.metadata" (list . "data") | nindent 2 }}
  annotations:
    helm.sh/resource-policy: keep
spec:
  accessModes: [{{ .Values.volume.accessMode }}]
  {{- include "stoa.storage" .Values.volume | nindent 2 }}
{{- end }}
