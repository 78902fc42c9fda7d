apiVersion: apps/v1
kind: Deployment
metadata: {name: any}
spec:
  template:
    metadata: {labels: {kibitz/outside: "true"}}
    spec:
      containers:
        - name: kibitz
          # The second holds the secrets that manifests name.
          envFrom: [{configMapRef: {name: settings}}, {secretRef: {name: agent-secrets, optional: true}}]
