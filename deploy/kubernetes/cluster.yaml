# Needs the Dask operator, and the secrets tumordask-scheduler and tumordask-worker.
apiVersion: kubernetes.dask.org/v1
kind: DaskCluster
metadata:
  name: tumordask
spec:
  scheduler:
    spec:
      automountServiceAccountToken: false
      securityContext: &unprivileged-pod
        runAsNonRoot: true
        fsGroup: 1000
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: scheduler
          image: &image registry.example.org/tumordask
          args: [start.sh, /certificates, scheduler, $(POD_IP)]
          env:
            - &pod-ip
              name: POD_IP
              valueFrom:
                fieldRef: {fieldPath: status.podIP}
          ports:
            - {name: tcp-comm, containerPort: 8786, protocol: TCP}
          resources:
            requests: {cpu: "1", memory: 8Gi}
            limits: {memory: 8Gi}
          securityContext: &unprivileged-container
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: certificates, mountPath: /certificates/scheduler, readOnly: true}
            - {name: scratch, mountPath: /tmp}
      volumes:
        - name: certificates
          secret: {secretName: tumordask-scheduler, defaultMode: 0440}
        - {name: scratch, emptyDir: {}}
    # The dashboard has no port here: `kubectl port-forward` reaches the pod's loopback.
    service:
      type: ClusterIP
      selector:
        dask.org/cluster-name: tumordask
        dask.org/component: scheduler
      ports:
        - {name: tcp-comm, port: 8786, targetPort: tcp-comm, protocol: TCP}
  worker:
    replicas: 4
    spec:
      automountServiceAccountToken: false
      securityContext: *unprivileged-pod
      containers:
        - name: worker
          image: *image
          # One process for each CPU of the limit, which share the memory.
          args:
            - start.sh
            - /certificates
            - worker
            - $(DASK_SCHEDULER_ADDRESS)
            - --host=$(POD_IP)
            - --name=$(DASK_WORKER_NAME)
          env:
            - *pod-ip
            - name: DASK_SCHEDULER_ADDRESS # the operator's own would be tcp://
              value: tls://tumordask-scheduler:8786
          resources:
            limits: {cpu: "4", memory: 16Gi}
          securityContext: *unprivileged-container
          volumeMounts:
            - {name: certificates, mountPath: /certificates/worker, readOnly: true}
            - {name: scratch, mountPath: /tmp}
      volumes:
        - name: certificates
          secret: {secretName: tumordask-worker, defaultMode: 0440}
        - {name: scratch, emptyDir: {}}
