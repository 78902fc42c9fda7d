apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {name: http, namespace: kibitz}
spec:
  tls: [{hosts: [kibitz.example.com], secretName: kibitz-tls}]
  rules:
    - host: kibitz.example.com
      http:
        paths: [{path: /, pathType: Prefix, backend: {service: {name: http, port: {name: http}}}}]
