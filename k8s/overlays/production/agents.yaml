apiVersion: apps/v1
kind: Deployment
metadata: {name: http, namespace: kibitz}
spec:
  template:
    spec:
      containers:
        - name: kibitz
          args: [run, http, /agents]
          volumeMounts: [{name: agents, mountPath: /agents, readOnly: true}]
      volumes: [{name: agents, configMap: {name: agents}}]
