"""Whether a tool call reads or writes."""

import re
from typing import Any

from supafone_sidecar.schema.tools import ToolSpec

_READ = re.compile(r"get|find|search|list|check|look", re.I)


def is_write(name: str, arguments: Any, spec: ToolSpec | None) -> bool:
    if spec is not None and spec.writes is not None:
        return spec.writes
    return not _READ.match(name)
