# Workers for a server that runs elsewhere. Set the image, the server and its fingerprint below, and then:
#
#   kubectl create secret generic matchline-worker --from-literal=token="$(matchline worker-token)"
#   kubectl apply -f deploy/workers.kubernetes.yaml
#
# The sandbox needs a pod with a user namespace of its own (Kubernetes 1.33 or later), an unmasked /proc, and no
# seccomp or AppArmor profile that forbids namespaces. The namespace's Pod Security level must be `privileged`.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: matchline-worker
spec:
  replicas: 2
  selector:
    matchLabels:
      app: matchline-worker
  template:
    metadata:
      labels:
        app: matchline-worker
    spec:
      hostUsers: false
      automountServiceAccountToken: false
      # After SIGTERM the worker finishes its matches. Those that outlast this are played again.
      terminationGracePeriodSeconds: 600
      containers:
        - name: worker
          # The `worker` target of deploy/Dockerfile.
          image: matchline-worker
          args: ["--server", "HOST", "--tls", "--fingerprint", "SHA256", "--slots", "4", "--log-format", "json"]
          env:
            - name: MATCHLINE_WORKER_TOKEN
              valueFrom:
                secretKeyRef:
                  name: matchline-worker
                  key: token
          # A core and 1 GiB for each slot. Workers in different pods cannot see which cores the others have claimed, so
          # each pod needs cores of its own: whole CPUs, requests equal to limits (the Guaranteed class), and the
          # kubelet's `static` CPU manager policy. Without that policy, run one pod on each node.
          resources:
            requests:
              cpu: "4"
              memory: 4Gi
            limits:
              cpu: "4"
              memory: 4Gi
          securityContext:
            runAsNonRoot: true
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: ["ALL"]
            procMount: Unmasked
            seccompProfile:
              type: Unconfined
            appArmorProfile:
              type: Unconfined
          volumeMounts:
            - name: temporary
              mountPath: /tmp
      volumes:
        - name: temporary
          emptyDir: {}
      affinity:
        podAntiAffinity:
          # Remove this under the `static` CPU policy.
          requiredDuringSchedulingIgnoredDuringExecution:
            - topologyKey: kubernetes.io/hostname
              labelSelector:
                matchLabels:
                  app: matchline-worker
