name: generic
description: Any call in which an agent helps a caller and may use tools.
standing_rules:
  - When something cannot be done, say so plainly and offer a next step.
  - Offer a person when the caller asks for one.
