"""The models that the policy allows, and asking one for a JSON object."""

import asyncio
import re
from collections.abc import Sequence
from typing import Any

from supafone_sidecar.desk.team.policy import Policy
from supafone_sidecar.reasoner.model import Messages, Model, ModelError
from supafone_sidecar.reasoner.providers import model_for
from supafone_sidecar.reasoner.reply import json_at
from supafone_sidecar.schema.errors import ConfigError, LimitError
from supafone_sidecar.schema.plain_json import well_formed

TEXT = {"type": "string"}
_MAX_TOKENS = 2048
_THINKING = re.compile(r"<(think|thinking)>.*?(?:</\1>|\Z)", re.S)
_OBJECT_START = re.compile(r"\{\s*[\"'}]")


class Models:
    """`llm` stands behind the policy's names, and `False` turns every model off.

    It never adds a model: a name that it does not supply is built from its provider.
    """

    def __init__(self, policy: Policy | None, llm: Any) -> None:
        self._by_name: dict[str, Model] = {}
        self._built: list[Model] = []
        if isinstance(llm, str):
            raise ConfigError("llm: name models in the policy; llm takes model objects, or False")
        if policy is None or llm is False:
            return
        allowed = policy.models_for()
        given = [] if llm is None else llm if isinstance(llm, list | tuple) else [llm]
        for model in map(model_for, given):
            if model.name not in allowed:
                raise ConfigError(
                    f"llm: the policy does not allow {model.name!r}; "
                    "it must be in models, and its provider in providers"
                )
            self._by_name[model.name] = model
        for name in allowed:
            if name not in self._by_name:
                self._by_name[name] = model_for(name)
                self._built.append(self._by_name[name])

    def get(self, name: str | None) -> Model | None:
        return self._by_name.get(name or "")

    async def aclose(self) -> None:
        while self._built:
            if close := getattr(self._built.pop(), "aclose", None):
                await close()


def shape(**fields: Any) -> dict[str, Any]:
    """All required and closed, as the providers' strict modes demand."""
    return {
        "type": "object",
        "properties": fields,
        "required": list(fields),
        "additionalProperties": False,
    }


def list_of(**fields: Any) -> dict[str, Any]:
    return {"type": "array", "items": shape(**fields)}


async def ask_model(
    model: Model, messages: Messages, schema: dict[str, Any], seconds: float, prose: str = ""
) -> dict[str, Any]:
    """The reply's object. With `prose`, a reply in plain words is taken as that field."""
    try:
        async with asyncio.timeout(seconds):
            reply = await model.complete(messages, schema=schema, max_tokens=_MAX_TOKENS)
    except TimeoutError:
        raise ModelError(f"the model did not reply within {seconds:g} s") from None
    except ModelError:
        raise
    except Exception as error:
        raise ModelError(f"the model raised {type(error).__name__}") from error
    if not isinstance(reply, str):
        raise ModelError("the model's reply is not text")
    text = well_formed(_THINKING.sub("", reply).strip())
    start = _OBJECT_START.search(text)
    if start is None:
        if prose and text:
            return {prose: text}
        raise ModelError("the model's reply holds no JSON object")
    try:
        fields: dict[str, Any] = json_at(text, start.start())[0]
    except (ValueError, RecursionError, LimitError):
        raise ModelError("the model's reply holds broken JSON") from None
    return fields


def text_of(fields: dict[str, Any], name: str) -> str:
    value = fields.get(name)
    return value.strip() if isinstance(value, str) else ""


def objects_of(fields: dict[str, Any], name: str) -> Sequence[dict[str, Any]]:
    value = fields.get(name)
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []
