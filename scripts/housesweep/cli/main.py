"""Compare house-price models on your sales, and price houses with the best of them.

Start in an empty folder:

  housesweep init sales.xlsx --target "Sale Price"
  housesweep run
  housesweep predict results/model.zip houses.csv -o prices.csv

Then open results/report.html. Each command explains itself with --help.
"""

import argparse
import importlib
import io
import sys
from typing import Any

from housesweep import __version__
from housesweep.errors import reported

COMMANDS = ("init", "run", "predict", "explain", "ratios", "check", "prune", "upgrade")


class _Once(argparse.Action):
    """Stores a flag's value. argparse's own action would drop the first of two in silence."""

    def __call__(
        self,
        parser: argparse.ArgumentParser,
        namespace: argparse.Namespace,
        values: object,
        option_string: str | None = None,
    ) -> None:
        given = vars(namespace).setdefault("_given", {})
        if given.setdefault(self.dest, values) != values:
            parser.error(f"{option_string} takes one value, and was given twice. Choose one.")
        setattr(namespace, self.dest, values)


class _Parser(argparse.ArgumentParser):
    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.register("action", None, _Once)


def build_parser() -> argparse.ArgumentParser:
    plain = argparse.RawDescriptionHelpFormatter
    parser = _Parser("housesweep", description=__doc__, formatter_class=plain)
    parser.add_argument("--version", action="version", version=f"housesweep {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name in COMMANDS:
        module = importlib.import_module(f"housesweep.cli.{name}")
        summary = (module.__doc__ or "").partition("\n")[0]
        command = commands.add_parser(
            name, help=summary, description=module.__doc__, formatter_class=plain
        )
        module.add_arguments(command)
        command.set_defaults(run=module.run)
    return parser


def main(argv: list[str] | None = None) -> None:
    argv = sys.argv[1:] if argv is None else argv
    # Whatever follows `run` belongs to Snakemake, and argparse would claim the options.
    if argv[:1] == ["run"] and not {"-h", "--help"} & set(argv):
        argv = ["run", "--", *argv[1:]]
    arguments = build_parser().parse_args(argv or ["--help"])
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A column's name must not end the command on a terminal that cannot show it.
        sys.stdout.reconfigure(errors="backslashreplace")
    with reported():
        arguments.run(arguments)
