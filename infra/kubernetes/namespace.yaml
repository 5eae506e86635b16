apiVersion: v1
kind: Namespace
metadata:
  name: radioprint
  labels:
    pod-security.kubernetes.io/enforce: restricted
    pod-security.kubernetes.io/warn: restricted
---
# Only pods of this namespace reach Postgres and Redis.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: databases
spec:
  podSelector:
    matchExpressions: [{ key: app, operator: In, values: [postgres, redis] }]
  policyTypes: [Ingress]
  ingress:
    - from: [{ podSelector: {} }]
