"""Finding what must be masked. `redactor` applies it to events.

`prefilter` clears most text at once. `runs` finds digits however they are said, `labels` and `keys`
say what they are called, and `checksums` knows real numbers by their form. `text` masks a text,
with `numbers`, `births` and `credentials`; `data` masks JSON. `dialogue` remembers what was asked
for, and `known` what was masked.
"""
