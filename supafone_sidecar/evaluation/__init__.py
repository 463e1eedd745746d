"""Score the supervisor on labelled calls. `supafone-sidecar eval` is a thin shell around this."""

from supafone_sidecar.evaluation.labelled import LabelledCall, read_labelled
from supafone_sidecar.evaluation.run import evaluate
from supafone_sidecar.evaluation.score import FindingScore, Mistake, Point, Score

__all__ = [
    "FindingScore",
    "LabelledCall",
    "Mistake",
    "Point",
    "Score",
    "evaluate",
    "read_labelled",
]
