apiVersion: apps/v1
kind: Deployment
metadata: {name: any}
spec:
  template:
    spec:
      terminationGracePeriodSeconds: 50
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector: {matchExpressions: [{key: app.kubernetes.io/name, operator: Exists}]}
          matchLabelKeys: [pod-template-hash]
      containers:
        - name: kibitz
          env:
            - {name: KIBITZ_NATS_URL, valueFrom: {secretKeyRef: {name: servers, key: KIBITZ_NATS_URL}}}
            - {name: KIBITZ_HOST, value: 0.0.0.0}
            - {name: KIBITZ_GRPC_PORT, value: "50051"}
            # The kubelet probes from outside the pod, and with no key the port would be on loopback alone. This one
            # opens nothing: health needs no key, and every other method needs an admin key, of which there is none.
            - {name: KIBITZ_API_KEYS, valueFrom: {fieldRef: {fieldPath: metadata.uid}}}
          ports: [{name: grpc, containerPort: 50051}]
          startupProbe: {grpc: {port: 50051}, periodSeconds: 2, timeoutSeconds: 5, failureThreshold: 150}
          readinessProbe: {grpc: {port: 50051}, timeoutSeconds: 5}
          livenessProbe: {grpc: {port: 50051}, timeoutSeconds: 5, failureThreshold: 6}
