apiVersion: apps/v1
kind: StatefulSet
metadata: {name: postgres, namespace: kibitz}
spec:
  serviceName: postgres
  selector: {matchLabels: {app.kubernetes.io/name: postgres}}
  template:
    metadata: {labels: {app.kubernetes.io/name: postgres}}
    spec:
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 999
        fsGroup: 999
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: postgres
          image: pgvector/pgvector:pg18
          args: [postgres, -c, max_connections=200]
          env:
            - {name: POSTGRES_USER, value: kibitz}
            - {name: POSTGRES_PASSWORD, valueFrom: {secretKeyRef: {name: servers, key: POSTGRES_PASSWORD}}}
          resources: {requests: {cpu: 100m, memory: 256Mi}, limits: {memory: 2Gi}}
          readinessProbe: {exec: {command: [pg_isready, --host=127.0.0.1, --username=kibitz]}, periodSeconds: 5}
          securityContext: {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: {drop: [ALL]}}
          volumeMounts:
            - {name: data, mountPath: /var/lib/postgresql}
            - {name: socket, mountPath: /var/run/postgresql}
            - {name: tmp, mountPath: /tmp}
      volumes: [{name: socket, emptyDir: {}}, {name: tmp, emptyDir: {}}]
  volumeClaimTemplates:
    - metadata: {name: data}
      spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 5Gi}}}
---
apiVersion: v1
kind: Service
metadata: {name: postgres, namespace: kibitz}
spec: {selector: {app.kubernetes.io/name: postgres}, ports: [{port: 5432}]}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: postgres, namespace: kibitz}
spec:
  podSelector: {matchLabels: {app.kubernetes.io/name: postgres}}
  policyTypes: [Ingress]
  ingress:
    - from:
        - podSelector: {matchLabels: {kibitz/database: "true"}}
        - namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: kibitz-sandbox}}
      ports: [{port: 5432}]
