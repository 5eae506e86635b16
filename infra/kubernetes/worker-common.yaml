# Laid over each Deployment in workers.yaml.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: any-worker
spec:
  template:
    metadata:
      annotations: { prometheus.io/scrape: 'true', prometheus.io/port: '9464' }
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      # Time to take a checkpoint and hand the tasks back.
      terminationGracePeriodSeconds: 40
      securityContext:
        runAsNonRoot: true
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: worker
          securityContext: { allowPrivilegeEscalation: false, capabilities: { drop: [ALL] } }
          env:
            - { name: DATABASE_URL, value: 'postgresql://radioprint@postgres/radioprint' }
            - name: PGPASSWORD
              valueFrom: { secretKeyRef: { name: radioprint, key: POSTGRES_PASSWORD } }
            - name: REDIS_PASSWORD
              valueFrom: { secretKeyRef: { name: radioprint, key: REDIS_PASSWORD } }
            - { name: REDIS_URL, value: 'redis://:$(REDIS_PASSWORD)@redis' }
          ports: [{ name: metrics, containerPort: 9464 }]
          startupProbe: { httpGet: { path: /live, port: metrics }, periodSeconds: 5, failureThreshold: 36 }
          # Not /health: a worker rides out an outage of the database, and a restart would lose its work in hand.
          livenessProbe: { httpGet: { path: /live, port: metrics }, timeoutSeconds: 10, failureThreshold: 6 }
          readinessProbe: { httpGet: { path: /health, port: metrics }, timeoutSeconds: 10 }
          volumeMounts: [{ name: cache, mountPath: /var/cache/radioprint }]
      volumes: [{ name: cache, emptyDir: {} }]
