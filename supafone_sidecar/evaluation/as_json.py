"""Scores as `eval --json` prints them. Users' scripts read these keys, so they only grow."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from supafone_sidecar.evaluation.score import FindingScore, Score, interval

REPORT_VERSION = 1


def as_json(scores: Sequence[Score], failures: Sequence[str]) -> dict[str, Any]:
    return {
        "version": REPORT_VERSION,
        "passed": not failures,
        "failures": list(failures),
        "files": [_file(score) for score in scores],
    }


def _file(score: Score) -> dict[str, Any]:
    return {
        "file": score.name,
        "calls": score.calls,
        "healthy_calls": score.healthy_calls,
        "steers_per_healthy_call": score.steers_per_healthy_call,
        "healthy_steers": dict(score.healthy_steers.most_common()),
        "judged_calls": score.judged_calls,
        "calls_with_a_needless_steer": score.needlessly_steered,
        "needless_steer_share": score.needless_steer_share,
        "model": {
            "calls": score.model_calls,
            "failures": score.model_failures,
            "tokens": score.model_tokens,
        },
        "findings": {name: _finding(each) for name, each in sorted(score.findings.items())},
    }


def _finding(score: FindingScore) -> dict[str, Any]:
    alarms = interval(len(score.false_alarms), score.silent)
    return {
        "windows": score.windows,
        "hits": score.hits,
        "recall": score.recall,
        "recall_interval": interval(score.hits, score.windows),
        "recall_by_variant": score.recall_by_variant(),
        "silent": score.silent,
        "false_alarms": len(score.false_alarms),
        "false_alarms_per_100": score.false_alarms_per_100,
        "false_alarms_per_100_interval": alarms and [100 * bound for bound in alarms],
        "sweep": [asdict(point) for point in score.sweep()],
        "mistakes": [asdict(mistake) for mistake in (*score.misses, *score.false_alarms)],
    }
