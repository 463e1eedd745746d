"""The report in the terminal."""

from collections.abc import Sequence

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from supafone_sidecar.simulate.played import ARMS, Compared
from supafone_sidecar.simulate.tables import heading, tables


def show(console: Console, calls: Sequence[Compared], planned: int) -> None:
    console.print(Text(heading(calls, planned)))
    for title, rows, note in tables(calls):
        table = Table(title, box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
        for arm in ARMS:
            table.add_column(arm, justify="right", no_wrap=True)
        for row in rows:
            table.add_row(*map(Text, row))
        console.print("", table)
        if note:
            console.print(Text(note, style="dim"))
