"""A steer may offer the agent a line to say. Saying it is following the steer, not leaking it."""

from supafone_sidecar.core.render import HEADER, leaks
from supafone_sidecar.schema.directive import Directive

DIRECTIVE = Directive(
    tactical_directive='Say: "Our tool is down, so that did not go through." Then wait.',
    guardrails=["Do not say that the booking is done."],
)


def test_an_offered_line_is_no_leak_whatever_words_it_holds():
    assert not leaks("Our tool is down, so that did not go through.", DIRECTIVE)
    assert not leaks("Please note: we close at five.", DIRECTIVE)


def test_the_header_and_the_instructions_around_the_line_still_are():
    for said in (HEADER, "Note: it failed.", "Do not say that the booking is done."):
        assert leaks(said, DIRECTIVE)
