{{/* What the "restricted" level asks of a pod, and no way into the cluster's API. Takes the ids to run as. */}}
{{- define "stoa.restrictedPod" -}}
automountServiceAccountToken: false
{{- /* A Service named stoa would add STOA_* variables. */}}
enableServiceLinks: false
securityContext:
  {{- $fixed := dict "runAsNonRoot" true "seccompProfile" (dict "type" "RuntimeDefault") "fsGroupChangePolicy" "OnRootMismatch" }}
  {{- merge (deepCopy .) $fixed | toYaml | nindent 2 }}
{{- end }}

{{- define "stoa.restrictedContainer" -}}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: {drop: [ALL]}
{{- end }}

{{- define "stoa.pullSecrets" -}}
imagePullSecrets:
  {{- range .Values.image.pullSecrets }}
  - name: {{ quote . }}
  {{- else }} []
  {{- end }}
{{- end }}

{{- define "stoa.image" -}}
image: {{ printf "%s:%s" .Values.image.repository (.Values.image.tag | default .Chart.AppVersion) | quote }}
imagePullPolicy: {{ .Values.image.pullPolicy }}
{{ include "stoa.restrictedContainer" . }}
{{- end }}

{{/* Takes the root and a component, as the next two do. */}}
{{- define "stoa.podMetadata" -}}
{{- $pods := (first .).Values.pods -}}
labels:
  {{- merge (include "stoa.selector" . | fromYaml) $pods.labels | toYaml | nindent 2 }}
{{- with $pods.annotations }}
annotations:
  {{- toYaml . | nindent 2 }}
{{- end }}
{{- end }}

{{/* All of a pod's spec but its containers. */}}
{{- define "stoa.pod" -}}
{{- $ := first . }}
{{- $component := last . }}
{{- $name := include "stoa.name" $ -}}
{{ include "stoa.restrictedPod" $.Values.pods.securityContext }}
{{ include "stoa.pullSecrets" $ }}
{{- range $field := list "nodeSelector" "tolerations" "priorityClassName" }}
{{- with get $.Values.pods $field }}
{{ dict $field . | toYaml }}
{{- end }}
{{- end }}
{{- if eq $.Values.volume.accessMode "ReadWriteOnce" }}
affinity:
  podAffinity:
    requiredDuringSchedulingIgnoredDuringExecution:
      - topologyKey: kubernetes.io/hostname
        labelSelector:
          {{- include "stoa.ownPods" $ | nindent 10 }}
{{- else if has $component (list "api" "worker") }}
topologySpreadConstraints:
  {{- range list "kubernetes.io/hostname" "topology.kubernetes.io/zone" }}
  - topologyKey: {{ . }}
    maxSkew: 1
    whenUnsatisfiable: ScheduleAnyway
    labelSelector:
      matchLabels:
        {{- include "stoa.selector" (list $ $component) | nindent 8 }}
  {{- end }}
{{- end }}
{{- if not $.Values.postgres.urlSecret.name }}
initContainers:
  - name: wait-for-postgres
    {{- include "stoa.image" $ | nindent 4 }}
    command: [tini, --, sh, -c, "until pg_isready --host {{ $name }}-postgres --username stoa; do sleep 1; done"]
    resources:
      {{- toYaml $.Values.upkeep.resources | nindent 6 }}
{{- end }}
volumes:
  - name: data
    persistentVolumeClaim: {claimName: {{ $.Values.volume.existingClaim | default (printf "%s-data" $name) | quote }}}
  - name: tmp
    emptyDir: {}
  {{- if has $component (list "backup" "restore") }}
  - name: backups
    persistentVolumeClaim: {claimName: {{ $.Values.backup.existingClaim | default (printf "%s-backups" $name) | quote }}}
  {{- end }}
  {{- if $.Values.caConfigMap.name }}
  - name: ca
    configMap:
      name: {{ $.Values.caConfigMap.name | quote }}
      items: [{key: {{ $.Values.caConfigMap.key | quote }}, path: ca.crt}]
  {{- end }}
  {{- with $.Values.pods.volumes }}
  {{- toYaml . | nindent 2 }}
  {{- end }}
{{- end }}

{{/* All of a container but what it runs. */}}
{{- define "stoa.container" -}}
{{- $ := first . }}
{{- $component := last . -}}
name: {{ $component }}
{{ include "stoa.image" $ }}
env:
  {{- include "stoa.environment" . | nindent 2 }}
resources:
  {{- (has $component (list "api" "worker") | ternary $component "upkeep" | get $.Values).resources | toYaml | nindent 2 }}
volumeMounts:
  - {name: data, mountPath: /data}
  - {name: tmp, mountPath: /tmp}
  {{- if has $component (list "backup" "restore") }}
  - {name: backups, mountPath: /backups}
  {{- end }}
  {{- if $.Values.caConfigMap.name }}
  - {name: ca, mountPath: /etc/stoa, readOnly: true}
  {{- end }}
  {{- with $.Values.pods.volumeMounts }}
  {{- toYaml . | nindent 2 }}
  {{- end }}
{{- end }}

{{/* Takes the values with its size and its class. */}}
{{- define "stoa.storage" -}}
resources:
  requests: {storage: {{ .size | quote }}}
{{- with .storageClass }}
storageClassName: {{ quote . }}
{{- end }}
{{- end }}
