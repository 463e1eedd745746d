"""Finding what must be masked. `audit.redaction` applies it to events.

`glance` clears most text at once. `runs` finds digits however they are said, `labels` says what
the words call them, and `checksums` knows real numbers by their form. `text` decides and masks,
`dialogue` remembers what was asked for, and `data` masks JSON.
"""
