{{- if .Values.networkPolicy.enabled -}}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "stoa.metadata" (list . "metrics") | nindent 2 }}
spec:
  podSelector:
    {{- include "stoa.ownPods" . | nindent 4 }}
  policyTypes: [Ingress]
  {{- with .Values.networkPolicy.metricsFrom }}
  ingress:
    - ports: [{port: 9780}]
      from:
        {{- toYaml . | nindent 8 }}
  {{- end }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "stoa.metadata" (list . "api") | nindent 2 }}
spec:
  podSelector:
    {{- include "stoa.anyOf" (list . "api") | nindent 4 }}
  policyTypes: [Ingress]
  ingress:
    - ports: [{port: 8780}]
      {{- with .Values.networkPolicy.apiFrom }}
      from:
        {{- toYaml . | nindent 8 }}
        - podSelector:
            {{- include "stoa.anyOf" (list $ "test") | nindent 12 }}
      {{- end }}
{{- range $store, $port := dict "postgres" 5432 "redis" 6379 }}
{{- if not (get $.Values $store).urlSecret.name }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "stoa.metadata" (list $ $store) | nindent 2 }}
spec:
  podSelector:
    {{- include "stoa.anyOf" (list $ $store) | nindent 4 }}
  policyTypes: [Ingress, Egress]
  ingress:
    - ports: [{port: {{ $port }}}]
      from:
        - podSelector:
            {{- include "stoa.ownPods" $ | nindent 12 }}
{{- end }}
{{- end }}
{{- end }}
