{{- if .Values.ingress.enabled }}
{{- /* Events must not wait in a buffer, nor uploads on the controller's disk. */}}
{{- $forNginx := dict
  "nginx.ingress.kubernetes.io/proxy-buffering" "off"
  "nginx.ingress.kubernetes.io/proxy-request-buffering" "off"
  "nginx.ingress.kubernetes.io/proxy-body-size" (printf "%dm" (int .Values.maxUploadMb))
  "nginx.ingress.kubernetes.io/proxy-read-timeout" "3600"
  "nginx.ingress.kubernetes.io/proxy-send-timeout" "3600"
-}}
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  {{- include "stoa.metadata" (list . "") | nindent 2 }}
  annotations:
    {{- mergeOverwrite $forNginx .Values.ingress.annotations | toYaml | nindent 4 }}
spec:
  {{- with .Values.ingress.className }}
  ingressClassName: {{ quote . }}
  {{- end }}
  {{- if hasPrefix "https:" .Values.publicUrl }}
  tls:
    - hosts: [{{ include "stoa.publicHost" . | quote }}]
      {{- with .Values.ingress.tlsSecret }}
      secretName: {{ quote . }}
      {{- end }}
  {{- end }}
  rules:
    - host: {{ include "stoa.publicHost" . | quote }}
      http:
        paths:
          - path: {{ include "stoa.publicPath" . | quote }}
            pathType: Prefix
            backend:
              service:
                name: {{ include "stoa.name" . }}
                port: {name: http}
{{- end }}
