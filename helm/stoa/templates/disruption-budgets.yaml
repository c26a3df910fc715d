{{- /* On one node's volume an evicted pod cannot start elsewhere until all have left, so a budget would block a drain for good. */}}
{{- if eq .Values.volume.accessMode "ReadWriteMany" }}
{{- range list "api" "worker" }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  {{- include "stoa.metadata" (list $ .) | nindent 2 }}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      {{- include "stoa.selector" (list $ .) | nindent 6 }}
{{- end }}
{{- end }}
