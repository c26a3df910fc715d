{{/* Takes a variable's name, a Secret's name and a key. */}}
{{- define "stoa.fromSecret" -}}
- name: {{ index . 0 }}
  valueFrom:
    secretKeyRef: {name: {{ index . 1 | quote }}, key: {{ index . 2 | quote }}}
{{- end }}

{{/* Takes the root and a component. */}}
{{- define "stoa.environment" -}}
{{- $ := first . }}
{{- $component := last . }}
{{- $name := include "stoa.name" $ }}
{{- $secret := include "stoa.secretName" $ }}
{{- with $.Values -}}
{{ include "stoa.fromSecret" (list "STOA_SECRET_KEY" $secret "secret-key") }}
- name: STOA_SPARE_SECRET_KEY
  valueFrom:
    secretKeyRef: {name: {{ $secret | quote }}, key: spare-secret-key, optional: true}
{{- if .postgres.urlSecret.name }}
{{ include "stoa.fromSecret" (list "STOA_DATABASE_URL" .postgres.urlSecret.name .postgres.urlSecret.key) }}
{{- else }}
{{ include "stoa.fromSecret" (list "POSTGRES_PASSWORD" $secret "postgres-password") }}
- name: STOA_DATABASE_URL
  value: postgres://stoa:$(POSTGRES_PASSWORD)@{{ $name }}-postgres:5432/stoa
{{- end }}
{{- if .redis.urlSecret.name }}
{{ include "stoa.fromSecret" (list "STOA_REDIS_URL" .redis.urlSecret.name .redis.urlSecret.key) }}
{{- else }}
{{ include "stoa.fromSecret" (list "REDIS_PASSWORD" $secret "redis-password") }}
- name: STOA_REDIS_URL
  value: redis://:$(REDIS_PASSWORD)@{{ $name }}-redis:6379
{{- end }}
{{- if .model.keySecret.name }}
{{ include "stoa.fromSecret" (list "STOA_MODEL_KEY" .model.keySecret.name .model.keySecret.key) }}
{{- end }}

{{- $plain := dict "STOA_DATA_DIR" "/data" "STOA_PUBLIC_URL" .publicUrl "OTEL_EXPORTER_OTLP_ENDPOINT" .traces.endpoint }}
{{- if .model.url }}
  {{- $_ := set $plain "STOA_MODEL_URL" .model.url }}
  {{- $_ := set $plain "STOA_MODEL" (required "model.name must be set with model.url" .model.name) }}
  {{- $_ := set $plain "STOA_MODEL_PROTOCOL" .model.protocol }}
{{- else if or .model.name .model.keySecret.name }}
  {{- fail "model.url must be set with model.name and model.keySecret" }}
{{- end }}
{{- if .caConfigMap.name }}
  {{- /* The file alone would replace the public authorities. */}}
  {{- $_ := set $plain "SSL_CERT_FILE" "/etc/stoa/ca.crt" }}
  {{- $_ := set $plain "SSL_CERT_DIR" "/etc/ssl/certs" }}
{{- end }}
{{- if has $component (list "api" "worker") }}
  {{- $_ := set $plain "STOA_METRICS_LISTEN" (printf "%s:9780" (include "stoa.anyAddress" $)) }}
  {{- $_ := set $plain "STOA_SHUTDOWN_GRACE_SECONDS" (get . $component).graceSeconds }}
  {{- $_ := set $plain "STOA_ALLOW_PRIVATE" (join "," .allowPrivate) }}
{{- end }}
{{- if eq $component "api" }}
  {{- $_ := set $plain "STOA_LISTEN" (printf "%s:8780" (include "stoa.anyAddress" $)) }}
  {{- $_ := set $plain "STOA_DRAIN_SECONDS" .api.drainSeconds }}
  {{- $_ := set $plain "STOA_TRUSTED_PROXIES" (join "," .trustedProxies) }}
  {{- $_ := set $plain "STOA_MAX_UPLOAD_MB" .maxUploadMb }}
  {{- $_ := set $plain "STOA_ADMIN_EMAIL" .admin.email }}
  {{- if .admin.email }}
{{ include "stoa.fromSecret" (list "STOA_ADMIN_PASSWORD" $secret "admin-password") }}
  {{- end }}
{{- else if eq $component "worker" }}
  {{- $_ := set $plain "STOA_WORKER_CONCURRENCY" .worker.concurrency }}
  {{- $_ := set $plain "STOA_COMMAND_MEMORY_MB" .worker.commandMemoryMb }}
{{- end }}
{{- range $variable, $value := .settings }}
  {{- if hasKey $plain $variable }}
    {{- fail (printf "settings.%s: the chart sets this from a value of its own" $variable) }}
  {{- end }}
  {{- $_ := set $plain $variable $value }}
{{- end }}
{{- range $variable, $value := $plain }}
  {{- /* As JSON, since a template prints a million as 1e+06. */}}
  {{- with kindIs "string" $value | ternary $value (toJson $value) }}
- name: {{ $variable }}
  value: {{ quote . }}
  {{- end }}
{{- end }}
{{- with .pods.env }}
{{ toYaml . }}
{{- end }}
{{- end }}
{{- end }}

{{- define "stoa.anyAddress" -}}
{{- .Values.pods.ipv6 | ternary "[::]" "0.0.0.0" -}}
{{- end }}
