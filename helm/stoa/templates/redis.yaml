{{- if not .Values.redis.urlSecret.name }}
{{- $own := list . "redis" -}}
apiVersion: v1
kind: Service
metadata:
  {{- include "stoa.metadata" $own | nindent 2 }}
spec:
  selector:
    {{- include "stoa.selector" $own | nindent 4 }}
  ports:
    - {name: redis, port: 6379, targetPort: redis}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "stoa.metadata" $own | nindent 2 }}
spec:
  replicas: 1
  {{- /* Two at once would each get some of the processes. */}}
  strategy: {type: Recreate}
  selector:
    matchLabels:
      {{- include "stoa.selector" $own | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "stoa.selector" $own | nindent 8 }}
    spec:
      {{- include "stoa.restrictedPod" (dict "runAsUser" 999 "runAsGroup" 999) | nindent 6 }}
      {{- include "stoa.pullSecrets" . | nindent 6 }}
      containers:
        - name: redis
          image: {{ .Values.redis.bundled.image | quote }}
          {{- include "stoa.restrictedContainer" . | nindent 10 }}
          {{- /* Nothing is saved, since losing Redis loses nothing. Only event logs and counters are ever evicted. */}}
          args:
            - --requirepass
            - $(REDIS_PASSWORD)
            - --save
            - ""
            - --maxmemory
            - {{ .Values.redis.bundled.maxMemory | quote }}
            - --maxmemory-policy
            - volatile-ttl
          env:
            {{- include "stoa.fromSecret" (list "REDIS_PASSWORD" (include "stoa.secretName" .) "redis-password") | nindent 12 }}
          ports:
            - {name: redis, containerPort: 6379}
          readinessProbe:
            tcpSocket: {port: redis}
            periodSeconds: 2
          resources:
            {{- toYaml .Values.redis.bundled.resources | nindent 12 }}
{{- end }}
