apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata: {name: any}
spec:
  triggers:
    # The conversations that are owed a reply. Each counts once, for its turns run one at a time and no further
    # replica would help it. The test of `announce_at` lets an index skip the turns that have ended.
    - type: postgresql
      authenticationRef: {name: database}
      metadata:
        query: SELECT count(DISTINCT conversation_id) FROM turns WHERE announce_at IS NOT NULL AND status = 'pending'
        targetQueryValue: "100"
    - type: cpu
      metricType: Utilization
      metadata: {value: "80"}
