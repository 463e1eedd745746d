// Numbers, times and names as people read them.

const compactly = new Intl.NumberFormat(undefined, {
  notation: "compact",
  maximumFractionDigits: 1,
});

export const number = (value) =>
  value < 10_000 ? value.toLocaleString() : compactly.format(value);

export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;

export const percent = (share) => `${Math.round(share * 100)}%`;

export const sum = (values) => values.reduce((total, value) => total + value, 0);

export const milliseconds = (ms) =>
  ms >= 1000 ? `${+(ms / 1000).toFixed(1)} s` : `${+ms.toPrecision(3)} ms`;

export function clock(seconds) {
  const whole = Math.floor(seconds);
  const [hours, minutes] = [Math.floor(whole / 3600), Math.floor(whole / 60) % 60];
  const two = (part) => String(part).padStart(2, "0");
  return `${hours ? `${hours}:${two(minutes)}` : minutes}:${two(whole % 60)}`;
}

export const timeOfDay = (when, exact = false) =>
  new Date(when).toLocaleTimeString([], { timeStyle: exact ? "medium" : "short" });

export function day(when) {
  const date = new Date(when);
  const year = date.getFullYear() === new Date().getFullYear() ? undefined : "numeric";
  return date.toLocaleDateString([], { year, month: "short", day: "numeric" });
}

export const dayAndTime = (when) =>
  day(when) === day(Date.now()) ? timeOfDay(when) : `${day(when)}, ${timeOfDay(when)}`;

export const spaced = (name) => name.replaceAll("_", " ");

export const label = (name) => spaced(name).replace(/^./, (first) => first.toUpperCase());

export const cut = (text, length) => (text.length > length ? `${text.slice(0, length)}…` : text);
