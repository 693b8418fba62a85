"""The demo's repair Job: `python -m ariadne_triage.demo.mend NAMESPACE CONFIGMAP`. It is safe to run twice."""

import json
import os
import sys

from ariadne_triage.clients.kubernetes import Kubernetes, Resource

if __name__ == "__main__":
    namespace, name = sys.argv[1:]
    Kubernetes().merge(Resource("v1", namespace, "configmaps"), name, {"data": {"state": "healthy"}})
    print(json.dumps({"incident_id": os.environ["ARIADNE_INCIDENT_ID"], "message": "the demo fixture was reset"}))
