"""Scores for a terminal. Whatever came from a call is printed as text, never as markup."""

from collections.abc import Sequence

from rich import box
from rich.console import Console
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from supafone_sidecar.evaluation.score import FindingScore, Mistake, Score, interval
from supafone_sidecar.text.cut import printable

_BAR_CELLS = 16


def figure(value: float | None, places: int) -> str:
    return "-" if value is None else f"{value:.{places}f}"


def steers_line(score: Score) -> str:
    if not score.healthy_calls:
        return "No healthy calls."
    causes = ", ".join(f"{name} {count:,}" for name, count in score.healthy_steers.most_common())
    return (
        f"Steers per healthy call: {figure(score.steers_per_healthy_call, 3)} "
        f"over {score.healthy_calls:,} calls" + (f" ({causes})" if causes else "")
    )


def needless_line(score: Score) -> str:
    if not score.judged_calls:
        return "No event is labelled silent."
    return (
        f"Calls with a needless steer: {score.needlessly_steered:,} of {score.judged_calls:,} "
        f"({score.needlessly_steered / score.judged_calls:.1%})"
    )


def mistake_heading(mistake: Mistake) -> str:
    parts = [mistake.call_id, " ".join(mistake.events)]
    if mistake.confidence is not None:
        parts.append(f"confidence {mistake.confidence:.2f}")
    return printable(", ".join([*parts, *filter(None, [mistake.reason])]))


def show(console: Console, scores: Sequence[Score], mistakes: int, sweep: bool) -> None:
    for score in scores:
        console.print(
            Text(printable(f"{score.name}: {score.calls:,} calls"), "bold"), soft_wrap=True
        )
        console.print(_summary(score) if score.findings else "No labels, so no recall to score.")
        console.print(Text(needless_line(score)))
        console.print(Text(steers_line(score)))
        if score.model_calls:
            failed = f" ({printable(score.model_error)})" if score.model_error else ""
            used = f"Model: {score.model_calls:,} calls, {score.model_tokens:,} tokens"
            console.print(Text(f"{used}, {score.model_failures:,} failed{failed}"))
        for name, finding in sorted(score.findings.items()):
            if sweep:
                console.print(Text(f"\n{name} by threshold", "bold"))
                console.print(_sweep(finding, "#" if console.options.ascii_only else "█"))
            _show_mistakes(console, f"{name}: misses", finding.misses, mistakes)
            _show_mistakes(console, f"{name}: false alarms", finding.false_alarms, mistakes)
        console.print()


def _summary(score: Score) -> Table:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    table.add_column("Finding", overflow="fold")
    for heading in ("Recall", "95% range", "Hit", "False alarms\nper 100", "Raised"):
        table.add_column(heading, justify="right", overflow="fold")
    for name, finding in sorted(score.findings.items()):
        bounds = interval(finding.hits, finding.windows)
        table.add_row(
            Text(name),
            figure(finding.recall, 3),
            f"{bounds[0]:.2f}-{bounds[1]:.2f}" if bounds else "-",
            f"{finding.hits}/{finding.windows}",
            figure(finding.false_alarms_per_100, 2),
            f"{len(finding.false_alarms)}/{finding.silent}",
        )
    return table


def _sweep(finding: FindingScore, cell: str) -> Table:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for heading in ("Threshold", "Recall", "False alarms per 100"):
        table.add_column(heading)
    points = finding.sweep()
    most = max(1.0, *(point.false_alarms_per_100 or 0.0 for point in points))
    for point in points:
        recall, alarms = point.recall, point.false_alarms_per_100
        table.add_row(
            f"{point.threshold:.2f}",
            Text.assemble(figure(recall, 3), " ", (_bar(recall, 1.0, cell), "blue")),
            Text.assemble(figure(alarms, 2), " ", (_bar(alarms, most, cell), "red")),
        )
    return table


def _bar(value: float | None, most: float, cell: str) -> str:
    return cell * round(_BAR_CELLS * (value or 0.0) / most)


def _show_mistakes(console: Console, title: str, mistakes: list[Mistake], most: int) -> None:
    if not (mistakes and most):
        return
    count = f"first {most} of {len(mistakes):,}" if len(mistakes) > most else str(len(mistakes))
    console.print(Text(f"\n{title} ({count})", "bold"))
    for mistake in mistakes[:most]:
        console.print(Text(mistake_heading(mistake), "cyan"))
        for line in mistake.before:
            console.print(Padding.indent(Text(printable(line), "dim"), 4))
        for line in mistake.text:
            console.print(Padding.indent(Text("> " + printable(line)), 2))
