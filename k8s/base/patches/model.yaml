apiVersion: apps/v1
kind: Deployment
metadata: {name: any}
spec:
  template:
    spec:
      containers:
        - name: kibitz
          env: [{name: OPENAI_API_KEY, valueFrom: {secretKeyRef: {name: keys, key: OPENAI_API_KEY, optional: true}}}]
