# A generated Secret's name ends in a hash of its content. Kustomize must be told where KEDA names one.
nameReference:
  - kind: Secret
    fieldSpecs: [{kind: TriggerAuthentication, path: spec/secretTargetRef/name}]
