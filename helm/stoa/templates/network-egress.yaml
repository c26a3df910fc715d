{{- /*
The sandbox lets a command connect to one port, its proxy's, but at any address. The kernel picks that port from 32768
to 60999, so a command gets nowhere directly as long as no rule here opens one of those.
*/}}
{{- if .Values.networkPolicy.enabled }}
{{- $policy := .Values.networkPolicy }}
{{- $usual := list }}
{{- range $policy.ports }}
  {{- $usual = append $usual (dict "port" .) }}
{{- end }}

{{- $rules := list (dict "ports" (list (dict "port" 53 "protocol" "UDP") (dict "port" 53))) }}
{{- $private := list "0.0.0.0/8" "10.0.0.0/8" "100.64.0.0/10" "127.0.0.0/8" "168.63.129.16/32" "169.254.0.0/16" "172.16.0.0/12" "192.0.0.0/24" "192.168.0.0/16" "198.18.0.0/15" "224.0.0.0/3" }}
{{- $open := list (dict "ipBlock" (dict "cidr" "0.0.0.0/0" "except" $private)) (dict "ipBlock" (dict "cidr" "2000::/3")) }}
{{- range .Values.allowPrivate }}
  {{- $open = append $open (dict "ipBlock" (dict "cidr" .)) }}
{{- end }}
{{- if $usual }}
  {{- $rules = append $rules (dict "to" $open "ports" $usual) }}
{{- end }}
{{- range $store, $port := dict "postgres" 5432 "redis" 6379 }}
  {{- $where := get $policy $store }}
  {{- if not (get $.Values $store).urlSecret.name }}
    {{- $labels := include "stoa.selector" (list $ $store) | fromYaml }}
    {{- $where = dict "port" $port "to" (list (dict "podSelector" (dict "matchLabels" $labels))) }}
  {{- end }}
  {{- $rule := dict "ports" (list (dict "port" $where.port)) }}
  {{- with $where.to }}
    {{- $_ := set $rule "to" . }}
  {{- end }}
  {{- $rules = append $rules $rule }}
{{- end }}
{{- /* A policy cannot name a host, so these get their port at any address. Never the web's, which would open the cluster. */}}
{{- range list .Values.model.url .Values.traces.endpoint }}
  {{- $port := regexFind ":[0-9]+$" (urlParse .).host | trimPrefix ":" | atoi }}
  {{- if not (has $port (list 0 80 443)) }}
    {{- $rules = append $rules (dict "ports" (list (dict "port" $port))) }}
  {{- end }}
{{- end }}
{{- $rules = concat $rules $policy.extraEgress }}

{{- range $rules }}
  {{- range .ports }}
    {{- if and (ne (.protocol | default "TCP") "UDP") (le (int .port) 60999) (ge (int (.endPort | default .port)) 32768) }}
      {{- fail (printf "networkPolicy: the rule for port %d opens a port from 32768 to 60999, which commands could reach directly" (int .port)) }}
    {{- end }}
  {{- end }}
{{- end -}}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "stoa.metadata" (list . "egress") | nindent 2 }}
spec:
  podSelector:
    {{- include "stoa.ownPods" . | nindent 4 }}
  policyTypes: [Egress]
  egress:
    {{- toYaml $rules | nindent 4 }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "stoa.metadata" (list . "test") | nindent 2 }}
spec:
  podSelector:
    {{- include "stoa.anyOf" (list . "test") | nindent 4 }}
  policyTypes: [Egress]
  egress:
    - ports: [{port: 8780}]
      to:
        - podSelector:
            {{- include "stoa.anyOf" (list . "api") | nindent 12 }}
{{- end }}
