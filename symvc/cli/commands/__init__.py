"""One module per command, named after it. Each defines a click command called `command`, listed in `cli.COMMANDS`."""
