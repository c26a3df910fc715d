{{- if not .Values.existingSecret }}
{{- $data := (lookup "v1" "Secret" .Release.Namespace (include "stoa.name" .)).data | default dict }}
{{- range $key, $length := dict "secret-key" 64 "admin-password" 24 "postgres-password" 32 "redis-password" 32 }}
{{- $_ := get $data $key | default (randAlphaNum $length | b64enc) | set $data $key }}
{{- end -}}
apiVersion: v1
kind: Secret
metadata:
  {{- include "stoa.metadata" (list . "") | nindent 2 }}
  annotations:
    {{- /* The database outlives the release, and does not open without its key. */}}
    helm.sh/resource-policy: keep
data:
  {{- toYaml $data | nindent 2 }}
{{- end }}
