apiVersion: apps/v1
kind: Deployment
metadata: {name: any}
spec:
  template:
    metadata: {labels: {kibitz/database: "true"}}
    spec:
      containers:
        - name: kibitz
          env: [{name: KIBITZ_DATABASE_URL, valueFrom: {secretKeyRef: {name: servers, key: KIBITZ_DATABASE_URL}}}]
