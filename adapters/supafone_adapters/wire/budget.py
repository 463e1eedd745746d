"""How much a call may be steered through a channel that cannot take a steer back."""

from supafone_sidecar.live.adapter import Outcome, Steer


class Budget:
    def __init__(self, chars: int | None) -> None:
        self.chars, self.spent = chars, 0

    def spend(self, steer: Steer) -> Outcome | None:
        """The refusal, if there is no room. Steers about tone leave half for those about truth."""
        if self.chars is None:
            return None
        room = self.chars // 2 if steer.directive.kind == "empathy" else self.chars
        if self.spent + len(steer) > room:
            cause = f"the call's budget of {room:,} characters of steers is spent"
            return Outcome("failed", f"not sent: {cause}, and this runtime cannot remove any")
        self.spent += len(steer)
        return None
