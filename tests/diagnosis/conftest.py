from contextlib import ExitStack, closing

import pytest

from ariadne_triage.demo.serving import Server
from tests.desk import Desk


@pytest.fixture(scope="module")
def server():
    with closing(Server(lambda _: None)) as shared:
        yield shared


@pytest.fixture
def desk(server):
    with ExitStack() as stack:
        yield Desk(stack, server)
