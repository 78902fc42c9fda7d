apiVersion: apps/v1
kind: StatefulSet
metadata: {name: nats, namespace: kibitz}
spec:
  serviceName: nats
  selector: {matchLabels: {app.kubernetes.io/name: nats}}
  template:
    metadata: {labels: {app.kubernetes.io/name: nats}}
    spec:
      automountServiceAccountToken: false
      securityContext: {runAsNonRoot: true, runAsUser: 1000, fsGroup: 1000, seccompProfile: {type: RuntimeDefault}}
      containers:
        - name: nats
          image: nats:2.11-alpine
          command: [nats-server, --config, /config/nats.conf]
          env:
            - {name: NATS_PASSWORD, valueFrom: {secretKeyRef: {name: servers, key: NATS_PASSWORD}}}
            # NATS would take a bare password that begins with a digit for a number.
            - {name: QUOTED_PASSWORD, value: '"$(NATS_PASSWORD)"'}
          resources: {requests: {cpu: 50m, memory: 64Mi}, limits: {memory: 512Mi}}
          readinessProbe: {httpGet: {path: /healthz, port: 8222}, periodSeconds: 5}
          securityContext: {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: {drop: [ALL]}}
          volumeMounts: [{name: data, mountPath: /data}, {name: config, mountPath: /config}]
      volumes: [{name: config, configMap: {name: nats}}]
  volumeClaimTemplates:
    - metadata: {name: data}
      spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
---
apiVersion: v1
kind: Service
metadata: {name: nats, namespace: kibitz}
spec: {selector: {app.kubernetes.io/name: nats}, ports: [{port: 4222}]}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: nats, namespace: kibitz}
spec:
  podSelector: {matchLabels: {app.kubernetes.io/name: nats}}
  policyTypes: [Ingress]
  ingress:
    - from:
        - podSelector: {}
        - namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: kibitz-sandbox}}
      ports: [{port: 4222}]
