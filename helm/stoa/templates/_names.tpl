{{/* Short enough for the longest suffix, and for a CronJob's limit of 52. */}}
{{- define "stoa.name" -}}
{{- $usual := contains "stoa" .Release.Name | ternary .Release.Name (printf "%s-stoa" .Release.Name) -}}
{{- .Values.fullnameOverride | default $usual | trunc 42 | trimSuffix "-" -}}
{{- end }}

{{- define "stoa.secretName" -}}
{{- .Values.existingSecret | default (include "stoa.name" .) -}}
{{- end }}

{{- define "stoa.releaseLabels" -}}
app.kubernetes.io/name: stoa
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{/* Takes the root and a component. */}}
{{- define "stoa.selector" -}}
{{ include "stoa.releaseLabels" (first .) }}
app.kubernetes.io/component: {{ last . }}
{{- end }}

{{/* Takes the root and any number of components. */}}
{{- define "stoa.anyOf" -}}
matchLabels:
  {{- include "stoa.releaseLabels" (first .) | nindent 2 }}
matchExpressions:
  - {key: app.kubernetes.io/component, operator: In, values: {{ rest . | toJson }}}
{{- end }}

{{/* Selects the pods that run Stoa's image. They all use the stores and the volume. */}}
{{- define "stoa.ownPods" -}}
{{ include "stoa.anyOf" (list . "api" "worker" "backup" "restore" "test") }}
{{- end }}

{{/* Takes the root and the name's suffix, which may be empty. Labels come last, so that more can follow. */}}
{{- define "stoa.metadata" -}}
{{- $ := first . -}}
name: {{ list (include "stoa.name" $) (last .) | compact | join "-" }}
namespace: {{ $.Release.Namespace | quote }}
labels:
  {{- include "stoa.releaseLabels" $ | nindent 2 }}
  app.kubernetes.io/version: {{ $.Chart.AppVersion | quote }}
  app.kubernetes.io/managed-by: {{ $.Release.Service }}
  helm.sh/chart: {{ printf "%s-%s" $.Chart.Name $.Chart.Version | replace "+" "_" }}
{{- end }}

{{- define "stoa.publicHost" -}}
{{- (required "publicUrl must be set for an Ingress or an HTTPRoute" .Values.publicUrl | urlParse).hostname -}}
{{- end }}

{{- define "stoa.publicPath" -}}
{{- (urlParse .Values.publicUrl).path | trimSuffix "/" | default "/" -}}
{{- end }}
