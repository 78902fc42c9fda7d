apiVersion: apps/v1
kind: Deployment
metadata: {name: any}
spec:
  template:
    spec:
      containers:
        - name: kibitz
          env:
            - name: KIBITZ_ENCODER_API_KEY
              valueFrom: {secretKeyRef: {name: keys, key: KIBITZ_ENCODER_API_KEY, optional: true}}
