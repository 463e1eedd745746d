// Shorten text without changing a figure. Lengths are in Unicode code points, as on the server.

const BLANK =
  // biome-ignore lint/suspicious/noControlCharactersInRegex: they are what it removes
  /[\x00-\x20\x7f-\xa0\u1680\u2000-\u200b\u2028-\u202f\u205f\u2066-\u2069\u3000\ufeff]+/g;
const SENTENCE_END = /[.!?…؟।]["'”’)]*(?= )|[。！？]/gu;
const ABBREVIATION = /(?:^|[ .])(?:[A-Za-z]|Mr|Mrs|Ms|Dr|Prof|St|No|Sr|Sra|vs)\.$/;
const UNSPACED_SCRIPT = /[\u3040-\u30ff\u3400-\u9fff、，]/;
const NUMBER_WORDS = [
  "zero|oh|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve",
  "(?:thir|four|fif|six|seven|eigh|nine)teen",
  "(?:twen|thir|for|fif|six|seven|eigh|nine)ty(?:-[a-z]+)?",
  "hundred|thousand|million|billion|[ap]\\.?m|[AP]\\.?M",
].join("|");
const FIGURE_PART = new RegExp(`[0-9]|^(?:[A-Z]|${NUMBER_WORDS})[.,]?$`);

export function length(text: string): number {
  return [...text].length;
}

export function oneLine(text: string): string {
  return text.replace(BLANK, " ").replace(/^ | $/g, "");
}

/** Cut one line on a sentence end, else on a word end, never inside a number or an id. */
export function cut(text: string, limit: number): string {
  const points = [...text];
  if (points.length <= limit) return text;
  const head = points.slice(0, limit + 1).join("");
  const sentences = [...head.matchAll(SENTENCE_END)]
    .map((match) => head.slice(0, match.index + match[0].length))
    .findLast((kept) => length(kept) <= limit && !ABBREVIATION.test(kept));
  let end = limit;
  while (sentences === undefined && end > 0 && !canEnd(points, end)) end -= 1;
  return (sentences ?? points.slice(0, end).join("")).replace(/[ ,;:]+$/, "");
}

function canEnd(points: string[], at: number): boolean {
  if (points[at] !== " ") return UNSPACED_SCRIPT.test(points[at - 1] ?? "");
  const following = points.indexOf(" ", at + 1);
  const before = points.slice(points.lastIndexOf(" ", at - 1) + 1, at).join("");
  const after = points.slice(at + 1, following < 0 ? undefined : following).join("");
  // "415 555 0100" and "two hundred fifty" are each one figure.
  return !(FIGURE_PART.test(before) && FIGURE_PART.test(after));
}
