apiVersion: apps/v1
kind: Deployment
metadata: {name: hermes, namespace: ariadne}
spec:
  replicas: 1  # A run lives in the memory of the pod that took it.
  strategy: {type: Recreate}
  selector:
    matchLabels: {app.kubernetes.io/name: ariadne-hermes}
  template:
    metadata:
      labels: {app.kubernetes.io/name: ariadne-hermes}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 10  # It does not end by itself while it waits for the model.
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: gateway
          image: ariadne-hermes
          imagePullPolicy: IfNotPresent
          ports:
            - {name: api, containerPort: 8642}
          envFrom:
            - configMapRef: {name: hermes-model}
          env:
            - name: API_SERVER_KEY
              valueFrom:
                secretKeyRef: {name: ariadne-hermes, key: HERMES_API_KEY}
            - name: MODEL_API_KEY
              valueFrom:
                secretKeyRef: {name: ariadne-hermes-model, key: MODEL_API_KEY, optional: true}
          volumeMounts:
            - {name: config, mountPath: /etc/hermes, readOnly: true}
            - {name: home, mountPath: /var/lib/hermes}
            # Hermes reads some keys, such as the skills' folder, only from here.
            - {name: config, mountPath: /var/lib/hermes/config.yaml, subPath: config.yaml, readOnly: true}
            - {name: tmp, mountPath: /tmp}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          resources:
            requests: {cpu: 100m, memory: 256Mi, ephemeral-storage: 256Mi}
            limits: {cpu: "1", memory: 1Gi, ephemeral-storage: 2Gi}
          terminationMessagePolicy: FallbackToLogsOnError
          startupProbe:
            httpGet: {path: /health, port: api}
            periodSeconds: 1
            failureThreshold: 120
          readinessProbe:
            httpGet: {path: /health, port: api}
            timeoutSeconds: 5
          livenessProbe:
            httpGet: {path: /health, port: api}
            periodSeconds: 30
            timeoutSeconds: 10
      volumes:
        - name: config
          configMap: {name: hermes-config}
        - name: home
          emptyDir: {sizeLimit: 1Gi}
        - name: tmp
          emptyDir: {sizeLimit: 64Mi}
---
apiVersion: v1
kind: Service
metadata: {name: hermes, namespace: ariadne}
spec:
  selector: {app.kubernetes.io/name: ariadne-hermes}
  ports:
    - {name: api, port: 8642, targetPort: api}
