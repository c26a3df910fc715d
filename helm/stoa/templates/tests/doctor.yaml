{{- $own := list . "test" }}
{{- $metadata := include "stoa.podMetadata" $own | fromYaml }}
{{- $hook := dict "helm.sh/hook" "test" "helm.sh/hook-delete-policy" "before-hook-creation" -}}
apiVersion: v1
kind: Pod
metadata:
  name: {{ include "stoa.name" . }}-test
  namespace: {{ .Release.Namespace | quote }}
  {{- merge (dict "annotations" $hook) $metadata | toYaml | nindent 2 }}
spec:
  {{- include "stoa.pod" $own | nindent 2 }}
  restartPolicy: Never
  containers:
    - {{ include "stoa.container" $own | indent 6 | trim }}
      command: [tini, -g, --, sh, -ec]
      args:
        - |
          stoa doctor
          curl --fail --silent --show-error --max-time 10 http://{{ include "stoa.name" . }}:{{ .Values.service.port }}/readyz
