"""One module a subcommand. Each imports heavy code inside its function, to keep --help quick."""
