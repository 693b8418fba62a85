apiVersion: argoproj.io/v1alpha1
kind: Sensor
metadata:
  name: ariadne
spec:
  dependencies:
  - eventName: jenkins
    eventSourceName: ariadne
    filters:
      data:
      - path: body.job
        type: string
        value:
        - ^\.*[^/\\?#\[\]\x00-\x1f\x7f.][^/\\?#\[\]\x00-\x1f\x7f]*(/\.*[^/\\?#\[\]\x00-\x1f\x7f.][^/\\?#\[\]\x00-\x1f\x7f]*)*$
      - path: body.build
        type: string
        value:
        - ^[1-9][0-9]{0,9}$
    name: jenkins
  template:
    container:
      securityContext:
        allowPrivilegeEscalation: false
        capabilities:
          drop:
          - ALL
        readOnlyRootFilesystem: true
    securityContext:
      runAsGroup: 65532
      runAsNonRoot: true
      runAsUser: 65532
      seccompProfile:
        type: RuntimeDefault
    serviceAccountName: ariadne-sensor
  triggers:
  - atLeastOnce: true
    template:
      k8s:
        operation: create
        parameters:
        - dest: metadata.name
          src:
            dataTemplate: '{{- $job := .Input.body.job -}}{{- if gt (len (splitList
              "" $job)) 1000 }}{{ fail "job name too long" }}{{ end -}}{{- $number
              := .Input.body.build | int64 -}}{{- $id := printf "%s/%d" $job $number
              -}}{{ regexReplaceAll "[^A-Za-z0-9]+" $job "-" | trunc 32 | trimAll
              "-" | lower | default "job" }}-{{ $number }}-{{ sha256sum $id | trunc
              12 }}'
            dependencyName: jenkins
        - dest: metadata.labels.ariadne-triage\.dev/job
          src:
            dataTemplate: '{{- $job := .Input.body.job -}}{{- if gt (len (splitList
              "" $job)) 1000 }}{{ fail "job name too long" }}{{ end -}}{{- $number
              := .Input.body.build | int64 -}}{{- $id := printf "%s/%d" $job $number
              -}}{{ regexReplaceAll "[^A-Za-z0-9]+" $job "-" | trunc 32 | trimAll
              "-" | lower | default "job" }}-{{ sha256sum $job | trunc 12 }}'
            dependencyName: jenkins
        - dest: metadata.annotations.workflows\.argoproj\.io/title
          src:
            dataTemplate: '{{- $job := .Input.body.job -}}{{- if gt (len (splitList
              "" $job)) 1000 }}{{ fail "job name too long" }}{{ end -}}{{- $number
              := .Input.body.build | int64 -}}{{- $id := printf "%s/%d" $job $number
              -}}{{ regexReplaceAll "[*_`~<>&]" $id "\\$0" }}'
            dependencyName: jenkins
        - dest: spec.arguments.parameters.0.value
          src:
            dataTemplate: '{{- $job := .Input.body.job -}}{{- if gt (len (splitList
              "" $job)) 1000 }}{{ fail "job name too long" }}{{ end -}}{{- $number
              := .Input.body.build | int64 -}}{{- $id := printf "%s/%d" $job $number
              -}}{{ urlquery $id | replace "+" "%20" | replace "%2F" "/" }}'
            dependencyName: jenkins
        source:
          inline: |
            apiVersion: argoproj.io/v1alpha1
            kind: Workflow
            metadata:
              name: set-by-the-sensor
            spec:
              arguments:
                parameters:
                - name: incident-id
                  value: set-by-the-sensor
              workflowTemplateRef:
                name: ariadne-incident
      name: incident
