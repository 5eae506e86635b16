apiVersion: v1
kind: Service
metadata:
  name: redis
spec:
  selector: { app: redis }
  ports: [{ port: 6379 }]
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: redis
spec:
  serviceName: redis
  selector:
    matchLabels: { app: redis }
  volumeClaimTemplates:
    - metadata: { name: data }
      spec:
        accessModes: [ReadWriteOnce]
        resources: { requests: { storage: 1Gi } }
  template:
    metadata:
      labels: { app: redis }
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 999
        runAsGroup: 999
        fsGroup: 999
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: redis
          securityContext: { allowPrivilegeEscalation: false, capabilities: { drop: [ALL] } }
          image: redis:7.2
          command: [sh, /etc/radioprint/start-redis.sh]
          env:
            - name: REDISCLI_AUTH
              valueFrom: { secretKeyRef: { name: radioprint, key: REDIS_PASSWORD } }
          readinessProbe:
            exec: { command: [sh, -c, redis-cli ping | grep -q PONG] }
          resources: { requests: { cpu: 250m, memory: 256Mi } }
          volumeMounts:
            - { name: data, mountPath: /data }
            - { name: start-redis, mountPath: /etc/radioprint }
      volumes:
        - { name: start-redis, configMap: { name: start-redis } }
