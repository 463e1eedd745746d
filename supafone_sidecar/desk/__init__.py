"""A desk of specialists behind the voice agent, inside fences that are checked in code."""

from supafone_sidecar.desk.answers import (
    Activity,
    Answer,
    DeclinedError,
    Notice,
    RefusedError,
    Report,
    ToolRun,
)
from supafone_sidecar.desk.desk import Desk
from supafone_sidecar.desk.specialists.request import Question, Request
from supafone_sidecar.desk.specialists.tools import Tool
from supafone_sidecar.desk.team.policy import Policy
from supafone_sidecar.desk.team.schema import Team
from supafone_sidecar.desk.voice.consult import CONSULT_TOOL

__all__ = [
    "CONSULT_TOOL",
    "Activity",
    "Answer",
    "DeclinedError",
    "Desk",
    "Notice",
    "Policy",
    "Question",
    "RefusedError",
    "Report",
    "Request",
    "Team",
    "Tool",
    "ToolRun",
]
