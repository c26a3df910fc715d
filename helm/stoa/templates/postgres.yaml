{{- if not .Values.postgres.urlSecret.name }}
{{- $own := list . "postgres" -}}
apiVersion: v1
kind: Service
metadata:
  {{- include "stoa.metadata" $own | nindent 2 }}
spec:
  selector:
    {{- include "stoa.selector" $own | nindent 4 }}
  ports:
    - {name: postgres, port: 5432, targetPort: postgres}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  {{- include "stoa.metadata" $own | nindent 2 }}
spec:
  serviceName: {{ include "stoa.name" . }}-postgres
  replicas: 1
  selector:
    matchLabels:
      {{- include "stoa.selector" $own | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "stoa.selector" $own | nindent 8 }}
    spec:
      {{- include "stoa.restrictedPod" (dict "runAsUser" 999 "runAsGroup" 999 "fsGroup" 999) | nindent 6 }}
      {{- include "stoa.pullSecrets" . | nindent 6 }}
      containers:
        - name: postgres
          image: {{ .Values.postgres.bundled.image | quote }}
          {{- include "stoa.restrictedContainer" . | nindent 10 }}
          {{- /* Room for both autoscalers at their default limits, in mid-update. */}}
          args: [-c, max_connections=300]
          env:
            - {name: POSTGRES_USER, value: stoa}
            {{- /* Beneath the mount, which it could neither own nor find empty. */}}
            - {name: PGDATA, value: /var/lib/postgresql/data/cluster}
            {{- include "stoa.fromSecret" (list "POSTGRES_PASSWORD" (include "stoa.secretName" .) "postgres-password") | nindent 12 }}
          ports:
            - {name: postgres, containerPort: 5432}
          readinessProbe:
            {{- /* By TCP, since the server that sets a new database up listens on its socket alone. */}}
            exec: {command: [pg_isready, --host, 127.0.0.1, --username, stoa]}
            periodSeconds: 5
            timeoutSeconds: 4
          resources:
            {{- toYaml .Values.postgres.bundled.resources | nindent 12 }}
          volumeMounts:
            - {name: data, mountPath: /var/lib/postgresql/data}
            - {name: socket, mountPath: /var/run/postgresql}
            - {name: tmp, mountPath: /tmp}
            - {name: shm, mountPath: /dev/shm}
      volumes:
        - {name: socket, emptyDir: {}}
        - {name: tmp, emptyDir: {}}
        - {name: shm, emptyDir: {medium: Memory}}
  volumeClaimTemplates:
    - metadata: {name: data}
      spec:
        accessModes: [ReadWriteOnce]
        {{- include "stoa.storage" .Values.postgres.bundled | nindent 8 }}
{{- end }}
