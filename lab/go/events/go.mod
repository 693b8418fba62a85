module ariadne-lab/argo-events

go 1.25.7

tool github.com/argoproj/argo-events/cmd

require github.com/argoproj/argo-events v1.9.12
