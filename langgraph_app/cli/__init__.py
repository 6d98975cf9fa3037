"""The `copydesk` command. `main` lists the subcommands, which are grouped by subject.

A command imports what it needs inside its function, so that `--help` stays quick.
"""
