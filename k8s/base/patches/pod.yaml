apiVersion: apps/v1
kind: Deployment
metadata: {name: any}
spec:
  template:
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: kibitz
          image: kibitz
          envFrom: [{configMapRef: {name: settings}}]
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts: [{name: tmp, mountPath: /tmp}, {name: home, mountPath: /home/kibitz}]
      volumes: [{name: tmp, emptyDir: {sizeLimit: 1Gi}}, {name: home, emptyDir: {sizeLimit: 4Gi}}]
