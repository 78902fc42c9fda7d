apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: state, namespace: kibitz}
spec: {maxUnavailable: 1, selector: {matchLabels: {app.kubernetes.io/name: state}}}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: dialogue, namespace: kibitz}
spec: {maxUnavailable: 1, selector: {matchLabels: {app.kubernetes.io/name: dialogue}}}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: intent, namespace: kibitz}
spec: {maxUnavailable: 1, selector: {matchLabels: {app.kubernetes.io/name: intent}}}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: retrieval, namespace: kibitz}
spec: {maxUnavailable: 1, selector: {matchLabels: {app.kubernetes.io/name: retrieval}}}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: response, namespace: kibitz}
spec: {maxUnavailable: 1, selector: {matchLabels: {app.kubernetes.io/name: response}}}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: tag-interpreter, namespace: kibitz}
spec: {maxUnavailable: 1, selector: {matchLabels: {app.kubernetes.io/name: tag-interpreter}}}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: plugin-host, namespace: kibitz}
spec: {maxUnavailable: 1, selector: {matchLabels: {app.kubernetes.io/name: plugin-host}}}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: memory-sleep, namespace: kibitz}
spec: {maxUnavailable: 1, selector: {matchLabels: {app.kubernetes.io/name: memory-sleep}}}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: code-exec, namespace: kibitz-sandbox}
spec: {maxUnavailable: 1, selector: {matchLabels: {app.kubernetes.io/name: code-exec}}}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: http, namespace: kibitz}
spec: {maxUnavailable: 1, selector: {matchLabels: {app.kubernetes.io/name: http}}}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: discord, namespace: kibitz}
spec: {maxUnavailable: 1, selector: {matchLabels: {app.kubernetes.io/name: discord}}}
