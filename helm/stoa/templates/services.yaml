apiVersion: v1
kind: Service
metadata:
  {{- include "stoa.metadata" (list . "") | nindent 2 }}
  {{- with .Values.service.annotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  type: {{ .Values.service.type }}
  selector:
    {{- include "stoa.selector" (list . "api") | nindent 4 }}
  ports:
    - {name: http, port: {{ .Values.service.port }}, targetPort: http}
---
{{- /* Apart, so that a load balancer in front of the first never exposes a port that asks for no sign-in. */}}
apiVersion: v1
kind: Service
metadata:
  {{- include "stoa.metadata" (list . "metrics") | nindent 2 }}
spec:
  selector:
    {{- include "stoa.selector" (list . "api") | nindent 4 }}
  ports:
    - {name: metrics, port: 9780, targetPort: metrics}
