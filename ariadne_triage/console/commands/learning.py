"""Commands that report what outcomes have taught."""

import typer

app = typer.Typer()
