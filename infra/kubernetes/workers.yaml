# worker-common.yaml completes both. They leave out `replicas`, so that applying them again keeps a `kubectl scale`.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: cpu-worker
spec:
  selector:
    matchLabels: { app: cpu-worker }
  template:
    metadata:
      labels: { app: cpu-worker }
    spec:
      containers:
        - name: worker
          image: radioprint-cpu
          args: [worker, --host, 0.0.0.0, --device, cpu, --slots, '4']
          resources:
            requests: { cpu: '4', memory: 8Gi }
            limits: { memory: 8Gi }
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: gpu-worker
spec:
  # A new pod may need the GPU that the old one holds.
  strategy: { type: Recreate }
  selector:
    matchLabels: { app: gpu-worker }
  template:
    metadata:
      labels: { app: gpu-worker }
    spec:
      tolerations: [{ key: nvidia.com/gpu, operator: Exists, effect: NoSchedule }]
      containers:
        - name: worker
          image: radioprint-gpu
          args: [worker, --host, 0.0.0.0, --device, 'cuda:0', --slots, '2']
          resources:
            requests: { cpu: '2', memory: 12Gi }
            limits: { memory: 12Gi, nvidia.com/gpu: 1 }
