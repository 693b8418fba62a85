module ariadne-lab/argo-workflows

go 1.25.7

tool (
	github.com/argoproj/argo-workflows/v4/cmd/argoexec
	github.com/argoproj/argo-workflows/v4/cmd/workflow-controller
)

require github.com/argoproj/argo-workflows/v4 v4.0.5
