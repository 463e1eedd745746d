"""The page's plots, as inline SVG. Colours come from the page's style sheet."""

import math
from collections.abc import Iterator, Mapping
from html import escape

from supafone_sidecar.simulate.intervals import Estimate
from supafone_sidecar.simulate.tables import points

_WIDTH, _LEFT, _RIGHT, _TOP, _ROW = 340, 48, 292, 30, 26


def rates(title: str, estimates: Mapping[str, Estimate]) -> str:
    """A bar for each arm, with its interval."""
    return _plot(title, estimates, 0.0, _reach(estimates), is_change=False)


def changes(title: str, estimates: Mapping[str, Estimate]) -> str:
    """A dot for each arm's change from `off`, with its paired interval, about a line at zero."""
    reach = _reach(estimates)
    return _plot(title, estimates, -reach, reach, is_change=True)


def _reach(estimates: Mapping[str, Estimate]) -> float:
    furthest = max(abs(share) for estimate in estimates.values() for share in estimate)
    return max(1, math.ceil(furthest * 10)) / 10


def _plot(
    title: str, estimates: Mapping[str, Estimate], least: float, most: float, is_change: bool
) -> str:
    bottom = _TOP + _ROW * len(estimates)

    def x(share: float) -> float:
        return round(_LEFT + (share - least) / (most - least) * (_RIGHT - _LEFT), 1)

    def label(share: float) -> str:
        return points(share) if is_change else f"{share:.0%}"

    def shapes() -> Iterator[str]:
        yield f'<text class="title" y="16">{escape(title)}</text>'
        for tick in (least, (least + most) / 2, most):
            kind = "zero" if tick == 0 else "grid"
            yield f'<path class="{kind}" d="M{x(tick)} {_TOP - 4}V{bottom}"/>'
            yield f'<text class="tick" x="{x(tick)}" y="{bottom + 14}">{label(tick)}</text>'
        for row, (arm, (value, low, high)) in enumerate(estimates.items()):
            y = _TOP + _ROW * row + 11
            yield f'<text y="{y + 4}">{arm}</text>'
            if not is_change:
                width = round(x(value) - _LEFT, 1)
                yield f'<rect class="{arm}" x="{_LEFT}" y="{y - 8}" width="{width}" height="16"/>'
            yield f'<path class="interval" d="M{x(low)} {y - 4}v8m0 -4H{x(high)}m0 -4v8"/>'
            if is_change:
                yield f'<circle class="{arm}" cx="{x(value)}" cy="{y}" r="6"/>'
            yield f'<text class="value" x="{_WIDTH - 6}" y="{y + 4}">{label(value)}</text>'

    spoken = ", ".join(f"{arm} {label(each.value)}" for arm, each in estimates.items())
    return (
        f'<svg viewBox="0 0 {_WIDTH} {bottom + 22}" role="img" '
        f'aria-label="{escape(title)}: {spoken}">{"".join(shapes())}</svg>'
    )
