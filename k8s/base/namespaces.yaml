apiVersion: v1
kind: Namespace
metadata:
  name: kibitz
  labels: {pod-security.kubernetes.io/enforce: restricted}
---
# code-exec alone lives here, for no stricter level admits patches/sandbox.yaml. The other secrets stay out of reach.
apiVersion: v1
kind: Namespace
metadata:
  name: kibitz-sandbox
  labels: {pod-security.kubernetes.io/enforce: privileged}
