"""Finding what must be masked. `redactor` applies it to events.

`prefilter` clears most text at once. `runs` finds digits however they are said, `labels` says what
the words call them, and `checksums` knows real numbers by their form. `text` decides and masks,
`dialogue` remembers what was asked for, and `data` masks JSON.
"""
