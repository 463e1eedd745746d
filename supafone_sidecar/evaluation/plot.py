"""The threshold sweep as one SVG, or as an HTML page with the mistakes. No script, no request."""

import math
from collections.abc import Iterator, Sequence
from html import escape

from supafone_sidecar.evaluation.score import THRESHOLDS, FindingScore, Mistake, Score
from supafone_sidecar.evaluation.terminal import (
    figure,
    mistake_heading,
    needless_line,
    steers_line,
)
from supafone_sidecar.text.cut import printable

_PANEL_WIDTH, _ROW_HEIGHT = 380, 270
_LEFT, _TOP, _WIDTH, _HEIGHT = 52, 60, 300, 160
_RECALL, _ALARMS, _GRID, _INK = "#1f6feb", "#c2410c", "#d8dee4", "#24292f"
_PAGE = """<!doctype html>
<html lang="en"><head><meta charset="utf-8"><title>Supafone Sidecar: eval</title>
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<style>
body {{ font: 15px/1.45 system-ui, sans-serif; color: #24292f; max-width: 800px;
  margin: 2rem auto; padding: 0 1rem; overflow-wrap: anywhere }}
svg {{ max-width: 100%; height: auto }} summary {{ cursor: pointer; margin: .4rem 0 }}
li {{ margin: .7rem 0 }} li p {{ margin: 0 }} .before {{ color: #656d76 }}
</style></head><body><h1>Scores on labelled calls</h1>
{}
</body></html>
"""


def svg(scores: Sequence[Score]) -> str:
    return _figure(
        [
            (f"{name} in {score.name}", finding)
            for score in scores
            for name, finding in sorted(score.findings.items())
        ]
    )


def html(scores: Sequence[Score]) -> str:
    return _PAGE.format("\n".join(part for score in scores for part in _section(score)))


def _section(score: Score) -> Iterator[str]:
    yield f"<h2>{_text(score.name)}</h2><p>{score.calls:,} calls. {_text(steers_line(score))}</p>"
    yield f"<p>{_text(needless_line(score))}</p>"
    for name, finding in sorted(score.findings.items()):
        yield _figure([(name, finding)])
        yield (
            f"<p>Under the contract as it is: recall {figure(finding.recall, 3)} "
            f"({finding.hits:,} of {finding.windows:,}); false alarms per 100 "
            f"{figure(finding.false_alarms_per_100, 2)} "
            f"({len(finding.false_alarms):,} of {finding.silent:,}).</p>"
        )
        for title, mistakes in (("Misses", finding.misses), ("False alarms", finding.false_alarms)):
            if mistakes:
                items = "\n".join(map(_item, mistakes))
                yield f"<details><summary>{title} ({len(mistakes):,})</summary>"
                yield f"<ol>{items}</ol></details>"


def _item(mistake: Mistake) -> str:
    before = "".join(f'<p class="before">{_text(line)}</p>' for line in mistake.before)
    lines = "".join(f"<p>{_text(line)}</p>" for line in mistake.text)
    return f"<li><code>{_text(mistake_heading(mistake))}</code>{before}{lines}</li>"


def _figure(rows: list[tuple[str, FindingScore]]) -> str:
    width, height = 2 * _PANEL_WIDTH, _ROW_HEIGHT * max(1, len(rows))
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" role="img" '
        f'viewBox="0 0 {width} {height}" font-family="sans-serif" font-size="12" fill="{_INK}">',
        "<title>Recall and false alarms by confidence threshold</title>",
        '<rect width="100%" height="100%" fill="white"/>',
    ]
    for row, (title, finding) in enumerate(rows):
        points = finding.sweep()
        recalls = [point.recall for point in points]
        alarms = [point.false_alarms_per_100 for point in points]
        parts += [
            f'<g transform="translate(0 {row * _ROW_HEIGHT})">',
            f'<text x="8" y="22" font-size="15" font-weight="bold">{_text(title)}</text>',
            *_panel(0, "Recall", recalls, 1.0, _RECALL),
            *_panel(_PANEL_WIDTH, "False alarms per 100", alarms, _round_up(alarms), _ALARMS),
            "</g>",
        ]
    return "\n".join([*parts, "</svg>\n"])


def _panel(
    offset: int, title: str, values: list[float | None], top: float, colour: str
) -> Iterator[str]:
    def x(threshold: float) -> float:
        return round(_WIDTH * (threshold - THRESHOLDS[0]) / (THRESHOLDS[-1] - THRESHOLDS[0]), 1)

    def y(value: float) -> float:
        return round(_HEIGHT * (1 - value / top), 1)

    yield f'<g transform="translate({offset + _LEFT} {_TOP})" text-anchor="middle">'
    yield f'<text y="-12" text-anchor="start" fill="{colour}" font-weight="bold">{title}</text>'
    for tick in (top * step / 5 for step in range(6)):
        yield f'<line x2="{_WIDTH}" y1="{y(tick)}" y2="{y(tick)}" stroke="{_GRID}"/>'
        yield f'<text x="-8" y="{y(tick) + 4}" text-anchor="end">{tick:g}</text>'
    for threshold in THRESHOLDS[::2]:
        yield f'<text x="{x(threshold)}" y="{_HEIGHT + 18}">{threshold:g}</text>'
    yield f'<text x="{_WIDTH / 2}" y="{_HEIGHT + 36}">Confidence threshold</text>'
    known = [(t, value) for t, value in zip(THRESHOLDS, values, strict=True) if value is not None]
    if not known:
        yield f'<text x="{_WIDTH / 2}" y="{_HEIGHT / 2}">No labels measure this</text>'
    line = " ".join(f"{x(threshold)},{y(value)}" for threshold, value in known)
    yield f'<polyline points="{line}" fill="none" stroke="{colour}" stroke-width="2"/>'
    for threshold, value in known:
        yield (
            f'<circle cx="{x(threshold)}" cy="{y(value)}" r="3.5" fill="{colour}">'
            f"<title>{threshold:g}: {value:.3f}</title></circle>"
        )
    yield "</g>"


def _round_up(values: list[float | None]) -> float:
    most = max(1.0, *(value or 0.0 for value in values))
    power = 10.0 ** math.floor(math.log10(most))
    return next(step * power for step in (1, 2, 5, 10) if step * power >= most)


def _text(text: str) -> str:
    return escape(printable(text))
