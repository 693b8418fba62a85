"""Commands for the rules."""

import typer

app = typer.Typer()
