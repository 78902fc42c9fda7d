# One replica of everything, with the demo, NATS and PostgreSQL. First: deploy/secrets.sh development
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization

resources: [../../base, nats.yaml, postgres.yaml]

# A tag other than `latest`, so that the image that was loaded into the cluster is not pulled.
images: [{name: kibitz, newTag: development}]

secretGenerator:
  - {name: keys, namespace: kibitz, envs: [secrets/keys.env]}
  - {name: servers, namespace: kibitz, envs: [secrets/servers.env]}
  - {name: servers, namespace: kibitz-sandbox, envs: [secrets/servers.env]}

configMapGenerator:
  - {name: nats, namespace: kibitz, files: [nats.conf]}

patches:
  # So that it all fits on a laptop.
  - target: {kind: Deployment}
    patch: |
      - {op: replace, path: /spec/template/spec/containers/0/resources/requests/cpu, value: 50m}
