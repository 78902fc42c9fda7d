apiVersion: apps/v1
kind: Deployment
metadata:
  name: code-exec
  namespace: kibitz-sandbox
  labels: {kibitz/database: "true", kibitz/sandbox: "true"}
spec:
  selector: {matchLabels: {app.kubernetes.io/name: code-exec}}
  template:
    metadata: {labels: {app.kubernetes.io/name: code-exec}}
    spec:
      containers:
        - name: kibitz
          args: [run, code-exec]
          # Room for KIBITZ_MAX_SANDBOXES full ones, files included. At the limit the whole pod may be killed.
          resources: {requests: {cpu: 500m, memory: 1Gi}, limits: {cpu: "2", memory: 7Gi}}
