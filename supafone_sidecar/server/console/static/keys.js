// Single-key shortcuts. They never fire while a person is typing.

export function onKeys(actions, signal) {
  const handle = (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog[open]"))
      return;
    if (event.target.matches("input, select, textarea")) {
      if (event.key !== "Escape") return;
      event.preventDefault(); // A search box would empty itself, and tell nobody.
      event.target.blur();
    } else if (Object.hasOwn(actions, event.key) && actions[event.key](event) !== false) {
      event.preventDefault();
    }
  };
  document.addEventListener("keydown", handle, { signal });
}

/** The item `by` places from `current`, stopping at the ends. */
export function step(items, current, by) {
  const at = items.indexOf(current);
  if (at < 0) return by > 0 ? items[0] : items.at(-1);
  return items[Math.max(0, Math.min(items.length - 1, at + by))];
}
