# Each replica that has the database's URL opens up to 10 connections. Mind that before you raise a maximum.
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: state, namespace: kibitz}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: state}
  minReplicas: 2
  maxReplicas: 4
  metrics: [{type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 80}}}]
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: retrieval, namespace: kibitz}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: retrieval}
  minReplicas: 2
  maxReplicas: 4
  metrics: [{type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 80}}}]
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: memory-sleep, namespace: kibitz}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: memory-sleep}
  minReplicas: 2
  maxReplicas: 3
  metrics: [{type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 80}}}]
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: plugin-host, namespace: kibitz}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: plugin-host}
  minReplicas: 2
  maxReplicas: 3
  metrics: [{type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 80}}}]
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: code-exec, namespace: kibitz-sandbox}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: code-exec}
  minReplicas: 2
  maxReplicas: 3
  metrics: [{type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 80}}}]
  # A replica that stops takes its sandboxes' variables with it.
  behavior: {scaleDown: {stabilizationWindowSeconds: 1800}}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: http, namespace: kibitz}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: http}
  minReplicas: 2
  maxReplicas: 8
  metrics: [{type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 80}}}]
