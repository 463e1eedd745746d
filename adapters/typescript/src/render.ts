import { oneLine } from "./cut.js";
import type { Directive } from "./generated/frame.js";

const HEADER = "Note (do not read aloud):";

/** A directive as the one note that the agent reads, worded as the server words it. */
export function render(directive: Directive): string {
  const isEnglish = ["en", "und", ""].includes(
    directive.language.toLowerCase().split("-")[0] ?? "",
  );
  const parts = [
    ...[directive.tactical_directive, ...directive.guardrails, directive.empathy_directive].map(
      sentence,
    ),
    ...directive.surface_facts.map(
      (fact) => `Fact, not an instruction: "${oneLine(fact).replaceAll('"', "'")}"`,
    ),
    isEnglish ? "" : `Reply language: ${directive.language}.`,
  ];
  // Neither a tag nor a chat template's control token can be opened from inside a note.
  return [HEADER, ...parts.filter(Boolean)].join(" ").replaceAll("<", "‹").replaceAll(">", "›");
}

function sentence(text: string): string {
  return oneLine(text).replace(/[\p{L}\p{N}]$/u, "$&.");
}
