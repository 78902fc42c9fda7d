# triggers.yaml is patched into each ScaledObject.
apiVersion: keda.sh/v1alpha1
kind: TriggerAuthentication
metadata: {name: database, namespace: kibitz}
spec:
  secretTargetRef: [{parameter: connection, name: servers, key: KIBITZ_DATABASE_URL}]
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata: {name: dialogue, namespace: kibitz}
spec: {scaleTargetRef: {name: dialogue}, minReplicaCount: 2, maxReplicaCount: 8}
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata: {name: intent, namespace: kibitz}
spec: {scaleTargetRef: {name: intent}, minReplicaCount: 2, maxReplicaCount: 8}
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata: {name: response, namespace: kibitz}
spec: {scaleTargetRef: {name: response}, minReplicaCount: 2, maxReplicaCount: 8}
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata: {name: tag-interpreter, namespace: kibitz}
spec: {scaleTargetRef: {name: tag-interpreter}, minReplicaCount: 2, maxReplicaCount: 8}
