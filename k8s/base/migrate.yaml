apiVersion: batch/v1
kind: Job
metadata:
  name: migrate
  namespace: kibitz
  labels: {kibitz/database: "true"}
spec:
  # A Job cannot be changed, so it must be gone before the next release is applied.
  ttlSecondsAfterFinished: 120
  template:
    metadata: {labels: {app.kubernetes.io/name: migrate}}
    spec:
      restartPolicy: OnFailure
      containers:
        - name: kibitz
          args: [migrate]
          resources: {requests: {cpu: 100m, memory: 192Mi}, limits: {memory: 1Gi}}
