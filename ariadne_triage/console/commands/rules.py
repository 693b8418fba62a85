"""Commands for the rules."""

import os
from pathlib import Path
from typing import Annotated

import typer

from ariadne_triage.console.commands.options import AsJson

app = typer.Typer()
group = typer.Typer(help="List the rules, or try them on a log.", no_args_is_help=True, rich_markup_mode=None)
app.add_typer(group, name="rules")

Job = Annotated[str | None, typer.Option(metavar="NAME", help="The job whose rules apply.")]
PolicyFile = Annotated[Path | None, typer.Option("--policy", metavar="FILE", help="In place of ARIADNE_POLICY.")]


@group.command("list")
def list_rules(job: Job = None, policy: PolicyFile = None, as_json: AsJson = False) -> None:
    """Print the rules in the order of their rank."""
    from ariadne_triage.console import rule_lists

    rules = rule_lists.listed(rule_lists.policy_from(policy, os.environ), job)
    typer.echo(rule_lists.as_json(rules) if as_json else rule_lists.as_table(rules))


@group.command("try")
def try_rules(
    log: Annotated[str, typer.Argument(help="A log file (plain or gzip), or -.")],
    rule: Annotated[str | None, typer.Option(metavar="ID", help="Show only this rule's matches.")] = None,
    pattern: Annotated[str | None, typer.Option(metavar="RE2", help="Try this as a rule of your own.")] = None,
    transient: Annotated[bool, typer.Option("--transient", help="Try the pattern as a transient rule.")] = False,
    job: Job = None,
    policy: PolicyFile = None,
    as_json: AsJson = False,
) -> None:
    """Show which lines match, which of them count, and which rule wins. It stores nothing and calls no model."""
    from ariadne_triage.console import rule_lists, rule_trials

    chosen = rule_trials.Choice(rule, pattern, transient)
    trial = rule_trials.try_on(log, chosen, rule_lists.policy_from(policy, os.environ), job, os.environ)
    typer.echo(trial.model_dump_json(indent=2) if as_json else rule_trials.as_text(trial))
