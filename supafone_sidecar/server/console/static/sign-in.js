import { account, signIn } from "./account.js";
import { request, why } from "./api.js";
import { fill, h } from "./dom.js";
import { device } from "./saved.js";

export function showSignIn(page, problem, done) {
  const token = h("input", { type: "password", required: true, autocomplete: "off" });
  const name = h("input", { maxlength: 60, autocomplete: "name", value: account.name });
  const lasting = h("input", { type: "checkbox" });
  const error = h("p.error", { role: "alert" }, problem);

  async function submit(event) {
    event.preventDefault();
    const given = token.value.trim();
    try {
      // A header cannot carry other characters, so no such token could be right.
      await request("session", { token: /^[ -~]+$/.test(given) ? given : "" });
    } catch (refusal) {
      error.textContent =
        refusal.status === 401 ? "That token is not right." : `Cannot sign in: ${why(refusal)}.`;
      return token.select();
    }
    signIn(given, { name: name.value.trim(), lasting: lasting.checked });
    device.set("name", account.name);
    done();
  }

  fill(
    page,
    h(
      "form.card.sign-in",
      { onsubmit: submit },
      h("h1", "Sign in"),
      h(
        "p.muted",
        "Use the token that the server printed when it started, or a viewer's read-only token.",
      ),
      h("label", "Token", token),
      h(
        "label",
        h("span", "Your name ", h("span.muted", "(optional; stored with your whispers and marks)")),
        name,
      ),
      h("label.check", lasting, "Stay signed in on this device"),
      error,
      h("button.primary", { type: "submit" }, "Sign in"),
    ),
  );
  token.focus();
}
