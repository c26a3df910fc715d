{{- if .Values.httpRoute.enabled }}
{{- if not .Values.httpRoute.parentRefs }}
{{- fail "httpRoute.parentRefs must name a Gateway" }}
{{- end -}}
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata:
  {{- include "stoa.metadata" (list . "") | nindent 2 }}
  {{- with .Values.httpRoute.annotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  parentRefs:
    {{- toYaml .Values.httpRoute.parentRefs | nindent 4 }}
  hostnames: [{{ include "stoa.publicHost" . | quote }}]
  rules:
    - matches:
        - path: {type: PathPrefix, value: {{ include "stoa.publicPath" . | quote }}}
      {{- /* No limit, or the gateway's default would cut streams and uploads short. */}}
      timeouts: {request: 0s}
      backendRefs:
        - {name: {{ include "stoa.name" . }}, port: {{ .Values.service.port }}}
{{- end }}
