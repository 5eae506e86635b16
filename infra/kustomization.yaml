# kubectl apply -k infra. docs/deployment.md says how to make the secret and the images first.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: radioprint
resources:
  - kubernetes/namespace.yaml
  - kubernetes/postgres.yaml
  - kubernetes/redis.yaml
  - kubernetes/workers.yaml
  - kubernetes/dashboard.yaml
patches:
  - path: kubernetes/worker-common.yaml
    target: { kind: Deployment, name: .*-worker }
configMapGenerator:
  - name: start-redis
    files: [start-redis.sh]
# Set these to where you pushed the images.
images:
  - { name: radioprint-cpu, newName: registry.example/radioprint-cpu, newTag: 0.1.0 }
  - { name: radioprint-gpu, newName: registry.example/radioprint-gpu, newTag: 0.1.0 }
