from functools import partial

import pytest

from ariadne_triage.clients.kubernetes import Kubernetes
from ariadne_triage.errors import RefusedError
from ariadne_triage.model.claim import Claim
from ariadne_triage.store.kubernetes import KubernetesStore
from tests.store.contract import StoreContract, claim


def connect(namespace):
    return KubernetesStore(Kubernetes(), namespace)


class TestKubernetes(StoreContract):
    @pytest.fixture
    def open_store(self, namespace):
        return partial(connect, namespace)

    def test_not_even_an_administrator_can_change_a_claim(self, store):
        store.create(claim("c"))
        with pytest.raises(RefusedError, match="never changed"):
            store.replace(claim("c", owner="other"), store.read(Claim, "c").version)
