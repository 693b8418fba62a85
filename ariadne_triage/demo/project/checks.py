"""The sample project's tests. One of them needs a fixture that lives outside the repository."""

import os
import unittest
from pathlib import Path

from .basket import total


class BasketTest(unittest.TestCase):
    def test_empty_basket_is_free(self) -> None:
        self.assertEqual(total([]), 0)

    def test_discount_lowers_the_total(self) -> None:
        self.assertEqual(total([600, 400], discount_percent=10), 900)

    def test_shared_fixture_is_usable(self) -> None:
        state = (Path(os.environ["FIXTURE_DIR"]) / "state").read_text().strip()
        if state != "healthy":
            self.fail(f"demo fixture is unusable: state={state}")
