import click

from symvc.cli import options
from symvc.cli.streams import print_lines
from symvc.library import search_entries, suggest_entry_names
from symvc.reporting.json import format_json
from symvc.reporting.library import format_entries, serialize_entry


@click.command("lemmas")
@click.argument("query", nargs=-1)
@options.json_option
def command(query: tuple[str, ...], as_json: bool) -> int:
    """List the library's lemmas, or those whose name or alias matches QUERY.

    \b
    symvc lemmas "Hoeffding's inequality"
    """
    text = " ".join(query)
    entries = search_entries(text)
    if as_json:
        print_lines([format_json([serialize_entry(entry) for entry in entries])])
    elif entries:
        print_lines(format_entries(entries))
    elif suggestions := suggest_entry_names(text):
        print_lines([f"no lemma matches {text!r}; similar names: {', '.join(suggestions)}"])
    else:
        print_lines([f"no lemma matches {text!r}; 'symvc lemmas' lists them all"])
    return 0
