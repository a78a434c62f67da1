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
  # An old pod leaves before its replacement starts. By default the new pod would come first, and
  # with one pod on each node and no spare node, it would wait for ever.
  strategy:
    type: RollingUpdate
    rollingUpdate:
      maxSurge: 0
      maxUnavailable: 1
  # A replacement may wait out the whole grace period below, which equals the default deadline.
  progressDeadlineSeconds: 1200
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
          # A core for each slot. Workers in different pods cannot see which cores the others have
          # claimed, so each pod needs cores of its own: whole CPUs, requests equal to limits (the
          # Guaranteed class), and the kubelet's `static` CPU manager policy. Without that policy,
          # run one pod on each node.
          #
          # 1.25 GiB for each slot, and 1 GiB for the worker with its cache of 256 MiB. By default
          # a slot's caps are 512 MiB of memory and 256 MiB of files in memory; raise this with
          # them. The rest is room for archives in transit, and for a bot that is past a cap
          # between two measurements.
          #
          # On cgroup v2 the kubelet sets memory.oom.group, so at this limit the kernel kills the
          # whole container, and all its matches are aborted. With `singleProcessOOMKill: true` in
          # the kubelet's configuration, it kills sandboxes first. A pod cannot set that.
          resources:
            requests:
              cpu: "4"
              memory: 6Gi
            limits:
              cpu: "4"
              memory: 6Gi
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
