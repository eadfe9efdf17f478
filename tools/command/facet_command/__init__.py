"""The subcommands of `facet`."""
