"""The tasks that draw the figures and write the report."""

from housesweep.plan.config import Config
from housesweep.plan.graph import Graph


def add_report(graph: Graph, config: Config) -> None:
    pass
