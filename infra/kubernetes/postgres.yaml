apiVersion: v1
kind: Service
metadata:
  name: postgres
spec:
  selector: { app: postgres }
  ports: [{ port: 5432 }]
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: postgres
spec:
  serviceName: postgres
  selector:
    matchLabels: { app: postgres }
  volumeClaimTemplates:
    - metadata: { name: data }
      spec:
        accessModes: [ReadWriteOnce]
        resources: { requests: { storage: 200Gi } }
  template:
    metadata:
      labels: { app: postgres }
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
        - name: postgres
          securityContext: { allowPrivilegeEscalation: false, capabilities: { drop: [ALL] } }
          image: postgres:18
          args: [postgres, -c, max_connections=300, -c, shared_buffers=512MB, -c, max_wal_size=2GB]
          env:
            - { name: POSTGRES_USER, value: radioprint }
            - name: POSTGRES_PASSWORD
              valueFrom: { secretKeyRef: { name: radioprint, key: POSTGRES_PASSWORD } }
            # The image would trust connections from inside its pod, which include those of kubectl port-forward.
            - { name: POSTGRES_INITDB_ARGS, value: --auth-host=scram-sha-256 --locale=C --encoding=UTF8 }
          readinessProbe:
            exec: { command: [pg_isready, --host, 127.0.0.1, --username, radioprint] }
          resources: { requests: { cpu: '2', memory: 4Gi } }
          volumeMounts:
            - { name: data, mountPath: /var/lib/postgresql }
            - { name: shared-memory, mountPath: /dev/shm }
      volumes:
        - { name: shared-memory, emptyDir: { medium: Memory, sizeLimit: 512Mi } }
      terminationGracePeriodSeconds: 60
