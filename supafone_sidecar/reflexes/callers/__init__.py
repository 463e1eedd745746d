"""What the reflexes that listen to the caller share.

A final turn is cut into words once (`words`) and read once (`hearing`): by a phrasebook of cues
with their guards (`phrasebook`, `phrases/`), and by one small linear model with a head for each
finding (`model`). Phrases carry what must be exact, such as negation and tense, and the other
languages. The model catches English wordings that no phrase lists.
"""
