// Generated from contracts/ by `npm run generate`. Do not edit.

export const CONTRACT_DEFAULTS = {
  "empathy_directive": {
    "enabled": true,
    "instructions": "",
    "max_chars": 240
  },
  "tactical_directive": {
    "enabled": true,
    "instructions": "",
    "max_chars": 240
  },
  "surface_facts": {
    "enabled": true,
    "instructions": "",
    "max_items": 4,
    "item_max_chars": 180
  },
  "guardrails": {
    "enabled": true,
    "instructions": "",
    "max_items": 4,
    "item_max_chars": 180
  },
  "language_mode": "caller",
  "fixed_language": null,
  "allowed_kinds": [
    "empathy",
    "tactical",
    "guardrail",
    "mixed"
  ],
  "confidence_threshold": 0.5,
  "operator_guardrails": [],
  "cooldown_seconds": 8,
  "max_steers_per_call": 30,
  "second_opinion_seconds": 1.5,
  "rules": [],
  "corrections": null
};
