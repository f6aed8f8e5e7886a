# A KubeRay job. Set the image and the bucket first; see docs/clusters.md.
apiVersion: ray.io/v1
kind: RayJob
metadata:
  name: snake-rl
spec:
  # A pod's disk goes with it, so the run lives in the bucket, and each retry goes on from there.
  entrypoint: python -m snake_rl.launch algo=a2c workers=16 resume=auto upload_to=s3://BUCKET/first
  backoffLimit: 10
  shutdownAfterJobFinishes: true
  rayClusterSpec:
    rayVersion: 2.61.0
    authOptions:
      mode: token
    headGroupSpec:
      serviceType: ClusterIP
      template:
        spec:
          securityContext: &unprivileged
            runAsNonRoot: true
            runAsUser: 1000
          containers:
            - name: head
              image: snake-rl
              envFrom:
                - secretRef:
                    name: snake-rl  # AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY, WANDB_API_KEY
              resources:
                requests: &head {cpu: "4", memory: 8Gi}
                limits: *head
    workerGroupSpecs:
      - groupName: workers
        replicas: 4
        minReplicas: 1
        maxReplicas: 4
        template:
          spec:
            securityContext: *unprivileged
            containers:
              - name: worker
                image: snake-rl
                resources:
                  requests: &worker {cpu: "4", memory: 4Gi}
                  limits: *worker
