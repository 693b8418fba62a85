"""The `ariadne` command."""
