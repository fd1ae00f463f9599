# The client. Needs the secret tumordask-client, and a claim tumordask-data that holds the
# manifest and its files. No other pod sees that volume.
apiVersion: batch/v1
kind: Job
metadata:
  name: tumordask-batch
spec:
  backoffLimit: 4 # each attempt goes on from the work that was kept
  template:
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        fsGroup: 1000
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: client
          image: registry.example.org/tumordask
          args:
            - start.sh
            - /certificates
            - client
            - tumordask
            - batch
            - /data/manifest.csv
            - --output=/data/results
            - --scheduler=tls://tumordask-scheduler:8786
          resources:
            requests: {cpu: "2", memory: 8Gi}
            limits: {memory: 8Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: certificates, mountPath: /certificates/client, readOnly: true}
            - {name: data, mountPath: /data}
            - {name: scratch, mountPath: /tmp}
      volumes:
        - name: certificates
          secret: {secretName: tumordask-client, defaultMode: 0440}
        - name: data
          persistentVolumeClaim: {claimName: tumordask-data}
        - {name: scratch, emptyDir: {}}
