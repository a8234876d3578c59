# Re-clusters every hour on Kubernetes. All state is in OpenSearch, so the pod needs no disk.
#   kubectl create secret generic unbury --from-file=password
#   kubectl apply -f docker/cronjob.yaml
apiVersion: v1
kind: ConfigMap
metadata:
  name: unbury-jobs
data:
  jobs.toml: |
    [[job]]
    name = "solar"
    index = "news"
    query = "solar power"
---
apiVersion: batch/v1
kind: CronJob
metadata:
  name: unbury
spec:
  schedule: "17 * * * *"
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      backoffLimit: 1
      activeDeadlineSeconds: 3300
      template:
        spec:
          restartPolicy: Never
          automountServiceAccountToken: false
          securityContext:
            runAsNonRoot: true
            seccompProfile: {type: RuntimeDefault}
          containers:
            - name: unbury
              image: registry.example.com/unbury:0.2.0 # built from docker/Dockerfile
              args: [run, --jobs, /etc/unbury/jobs.toml, --workers, "2", --verbose]
              env:
                - {name: OPENSEARCH_URL, value: "https://opensearch.example.com:9200"}
                - {name: OPENSEARCH_USERNAME, value: unbury}
                - {name: OPENSEARCH_PASSWORD_FILE, value: /etc/unbury/password}
              resources:
                requests: {cpu: "1", memory: 1Gi}
                limits: {memory: 3Gi}
              securityContext:
                allowPrivilegeEscalation: false
                readOnlyRootFilesystem: true
                capabilities: {drop: [ALL]}
              volumeMounts:
                - {name: settings, mountPath: /etc/unbury, readOnly: true}
                - {name: scratch, mountPath: /tmp}
          volumes:
            - name: settings
              projected:
                sources:
                  - configMap: {name: unbury-jobs}
                  - secret: {name: unbury}
            - name: scratch
              emptyDir: {medium: Memory, sizeLimit: 64Mi}
