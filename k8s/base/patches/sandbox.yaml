# What bubblewrap needs. The pod still has no capability, no root and nothing of the node.
apiVersion: apps/v1
kind: Deployment
metadata: {name: any}
spec:
  template:
    spec:
      # Kubernetes unmasks /proc only for a pod in a user namespace of its own.
      hostUsers: false
      securityContext:
        # The runtime's own profiles refuse new namespaces and mounts. docs/operations.md names narrower ones.
        seccompProfile: {type: Unconfined}
        appArmorProfile: {type: Unconfined}
      containers:
        - name: kibitz
          # Linux lets a sandbox mount its own /proc only where a whole one is in sight.
          securityContext: {procMount: Unmasked}
