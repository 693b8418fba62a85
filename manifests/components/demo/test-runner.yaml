# Never scheduled: the Jenkinsfile makes a Job from it for each build.
apiVersion: batch/v1
kind: CronJob
metadata: {name: test-runner, namespace: hermes-triage-demo}
spec:
  suspend: true
  schedule: "@yearly"
  jobTemplate:
    spec:
      backoffLimit: 0
      activeDeadlineSeconds: 300
      ttlSecondsAfterFinished: 3600
      template:
        spec:
          restartPolicy: Never
          securityContext: {runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}}
          automountServiceAccountToken: false
          volumes:
            - {name: fixture, configMap: {name: demo-fixture}}
            - {name: tmp, emptyDir: {}}
          containers:
            - name: test-runner
              image: ariadne-steps
              imagePullPolicy: IfNotPresent
              command: [python, -m, ariadne_triage.demo.runner]
              env:
                - {name: FIXTURE_DIR, value: /fixture}
              volumeMounts:
                - {name: fixture, mountPath: /fixture, readOnly: true}
                - {name: tmp, mountPath: /tmp}
              resources: {requests: {cpu: 50m, memory: 64Mi}, limits: {memory: 256Mi}}
              securityContext: {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: {drop: [ALL]}}
