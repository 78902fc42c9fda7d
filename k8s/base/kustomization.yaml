# An overlay adds the Secrets `keys` and `servers`. docs/operations.md is the manual.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization

resources:
  - namespaces.yaml
  - services.yaml
  - code-exec.yaml
  - gateways.yaml
  - migrate.yaml
  - disruption-budgets.yaml
  - network-policies.yaml

patches:
  - {path: patches/pod.yaml, target: {kind: Deployment|Job}}
  - {path: patches/service.yaml, target: {kind: Deployment}}
  - {path: patches/http.yaml, target: {kind: Deployment, name: http}}
  - {path: patches/database.yaml, target: {labelSelector: kibitz/database}}
  - {path: patches/model.yaml, target: {labelSelector: kibitz/model}}
  - {path: patches/encoder.yaml, target: {labelSelector: kibitz/encoder}}
  - {path: patches/outside.yaml, target: {labelSelector: kibitz/outside}}
  - {path: patches/sandbox.yaml, target: {labelSelector: kibitz/sandbox}}

configMapGenerator:
  - name: settings
    namespace: kibitz
    literals: [KIBITZ_LOG_LEVEL=info]
  - name: settings
    namespace: kibitz-sandbox
    literals: [KIBITZ_LOG_LEVEL=info, KIBITZ_MAX_SANDBOXES=8, KIBITZ_SANDBOX_MEMORY_MB=512]
