"""How much a call may be steered through a channel that cannot take a steer back."""

from supafone_sidecar.live.adapter import Outcome, Steer


class Budget:
    def __init__(self, chars: int | None) -> None:
        self.chars, self.spent = chars, 0
        self.vendors_limit: int | None = None
        """Unlike our own budget, this stops an essential steer too."""

    def spend(self, steer: Steer) -> Outcome | None:
        """The refusal, if there is no room. Steers about tone leave half for those about truth."""
        if self.chars is None:
            return None
        room = self.chars // 2 if steer.directive.kind == "empathy" else self.chars
        limit = self.vendors_limit if steer.is_essential else room
        if limit is not None and self.spent + len(steer) > limit:
            cause = f"the call's budget of {limit:,} characters of steers is spent"
            return Outcome("failed", f"not sent: {cause}, and this runtime cannot remove any")
        self.spent += len(steer)
        return None
