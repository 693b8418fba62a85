from ariadne_triage.console.cli import main

main()
