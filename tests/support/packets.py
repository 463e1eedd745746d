"""Directives as a model or a person would propose them."""


def packet(**fields):
    return {
        "empathy_directive": "",
        "tactical_directive": "Confirm the callback time.",
        "surface_facts": [],
        "guardrails": [],
        "language": "en",
        "confidence": 0.9,
        "kind": "tactical",
        **fields,
    }


def model_says(seen=10**6, ts=None, **fields):
    reply = {"type": "model_reply", "trigger": "e1", "seen": seen, "model": {"name": "scripted"}}
    return {**reply, "candidate": packet(**fields), **({} if ts is None else {"ts": ts})}
