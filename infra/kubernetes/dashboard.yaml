# Every caller needs a token. Reach it with kubectl port-forward, or through an Ingress of your own that has TLS.
apiVersion: v1
kind: Service
metadata:
  name: dashboard
spec:
  selector: { app: dashboard }
  ports: [{ port: 7373 }]
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: dashboard
spec:
  selector:
    matchLabels: { app: dashboard }
  template:
    metadata:
      labels: { app: dashboard }
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: dashboard
          securityContext: { allowPrivilegeEscalation: false, capabilities: { drop: [ALL] } }
          image: radioprint-cpu
          args: [serve, --host, 0.0.0.0]
          env:
            - { name: DATABASE_URL, value: 'postgresql://radioprint@postgres/radioprint' }
            - name: PGPASSWORD
              valueFrom: { secretKeyRef: { name: radioprint, key: POSTGRES_PASSWORD } }
          ports: [{ name: http, containerPort: 7373 }]
          readinessProbe: { httpGet: { path: /api/session, port: http }, timeoutSeconds: 10 }
          resources:
            requests: { cpu: '1', memory: 2Gi }
            limits: { memory: 4Gi }
          volumeMounts: [{ name: cache, mountPath: /var/cache/radioprint }]
      volumes: [{ name: cache, emptyDir: {} }]
