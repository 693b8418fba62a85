"""The flags that several commands share."""

from typing import Annotated

import typer

AsJson = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]
Namespace = Annotated[
    str | None,
    typer.Option("--namespace", "-n", help="Use the records of the installation in this namespace, by KUBECONFIG."),
]
