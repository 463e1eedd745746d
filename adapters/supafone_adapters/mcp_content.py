"""What an MCP tool returned, without the content blocks that it travels in."""

from collections.abc import Mapping
from typing import Any

_BLOCK_KEYS = frozenset({"type", "text", "annotations", "_meta", "meta"})


def unwrapped(result: Any) -> Any:
    """The text of one block, or the texts of several. Anything else is left as it is."""
    blocks = result if isinstance(result, list) else [result]
    if not blocks or not all(map(_is_text, blocks)):
        return result
    texts = [block["text"] for block in blocks]
    return texts[0] if len(texts) == 1 else texts


def _is_text(block: Any) -> bool:
    if not isinstance(block, Mapping) or not block.keys() <= _BLOCK_KEYS:
        return False
    return block.get("type") == "text" and isinstance(block.get("text"), str)
