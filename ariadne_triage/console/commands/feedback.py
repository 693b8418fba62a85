"""The command by which a person confirms or corrects a diagnosis."""

from typing import Annotated

import typer

from ariadne_triage.console.commands.options import AsJson, Namespace

app = typer.Typer()


@app.command()
def feedback(
    incident: Annotated[str, typer.Argument(help="An incident id, such as team/app/42.")],
    confirm: Annotated[bool, typer.Option("--confirm", help="The diagnosis is right.")] = False,
    correct: Annotated[
        str | None,
        typer.Option(
            metavar="CLASSIFICATION", help="What it really was, or `unknown` if it is only known to be wrong."
        ),
    ] = None,
    note: Annotated[str, typer.Option(metavar="TEXT", help="What mends it. Later incidents give this as advice.")] = "",
    by: Annotated[str | None, typer.Option(metavar="NAME", help="Who says so. The default is your login name.")] = None,
    resume: Annotated[
        bool, typer.Option("--resume-retries", help="Retry again, where retries had not helped or it was chronic.")
    ] = False,
    namespace: Namespace = None,
    as_json: AsJson = False,
) -> None:
    """Confirm or correct a diagnosis. Memory then answers for that failure, with no model."""
    from ariadne_triage.console import verdicts

    verdicts.check_flags(confirm, correct)
    receipt = verdicts.record(incident, correct, note, by, resume, namespace)
    typer.echo(receipt.model_dump_json(indent=2) if as_json else verdicts.render(receipt))
