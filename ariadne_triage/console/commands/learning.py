"""Commands that report what outcomes have taught."""

import os
from typing import Annotated

import typer

from ariadne_triage.console.commands.options import AsJson, Namespace

app = typer.Typer()


@app.command()
def stats(as_json: AsJson = False, namespace: Namespace = None) -> None:
    """Count what came of each action, and suggest changes of policy. None is ever applied."""
    from ariadne_triage.console.stats import read_stats, text

    found = read_stats(namespace, os.environ)
    typer.echo(found.model_dump_json(indent=2) if as_json else text(found))


@app.command()
def flaky(
    jobs: Annotated[
        list[str] | None,
        typer.Argument(metavar="JOB", help="Only these jobs, after a look through their recent builds."),
    ] = None,
    as_json: AsJson = False,
    namespace: Namespace = None,
) -> None:
    """List the tests that both failed and passed on one commit."""
    from ariadne_triage.console.flaky import read_flaky, text

    found = read_flaky(jobs or (), namespace, os.environ)
    typer.echo(found.model_dump_json(indent=2) if as_json else text(found))
