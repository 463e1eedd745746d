// The only way that elements are made. A string child always becomes text, never markup.

/** `h("span.pill.red", {title}, "text", node, [more])`. Empty children are left out. */
export function h(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.className = classes.filter(Boolean).join(" ");
  if (children[0]?.constructor === Object) {
    for (const [name, value] of Object.entries(children.shift())) {
      if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
      else if (name === "style") Object.assign(element.style, value);
      else if (value != null && value !== false)
        element.setAttribute(name, value === true ? "" : value);
    }
  }
  return fill(element, children);
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child || child === 0));
  return element;
}

const drawn = new WeakMap();

/** Refill an element only when `state` has changed, so that a poll disturbs no reader. */
export function redraw(element, state, build) {
  const signature = JSON.stringify(state);
  if (drawn.get(element) === signature) return;
  drawn.set(element, signature);
  keepingFocus(element, () => keepingPlace(element, () => fill(element, build())));
}

// What a reader has opened or scrolled stays so, if it has a key.
function keepingPlace(within, change) {
  const parts = () => [...within.querySelectorAll("[data-key]:is(details, [data-scrolls])")];
  const before = new Map(
    parts().map((it) => [it.dataset.key, [it.open, it.scrollLeft, it.scrollTop]]),
  );
  change();
  for (const part of parts()) {
    const [open, left, top] = before.get(part.dataset.key) ?? [];
    if (open) part.open = true;
    if (left || top) part.scrollTo(left, top);
  }
}

/** Make a list show `items`, each `{key, state, build}`, keeping the nodes that are unchanged. */
export function reconcile(list, items) {
  const old = new Map([...list.children].map((node) => [node.dataset.key, node]));
  const nodes = items.map(({ key, state, build }) => {
    const signature = JSON.stringify(state);
    if (old.has(key) && drawn.get(old.get(key)) === signature) return old.get(key);
    const node = build();
    node.dataset.key = key;
    drawn.set(node, signature);
    return node;
  });
  keepingFocus(list, () => {
    const kept = new Set(nodes);
    for (const node of old.values()) if (!kept.has(node)) node.remove();
    let next = list.firstElementChild;
    for (const node of nodes) {
      if (node === next) next = next.nextElementSibling;
      else list.insertBefore(node, next);
    }
  });
}

function keepingFocus(within, change) {
  const key = within.contains(document.activeElement) && document.activeElement.dataset.key;
  change();
  if (key && !within.contains(document.activeElement)) {
    within.querySelector(`[data-key="${CSS.escape(key)}"]`)?.focus({ preventScroll: true });
  }
}

/** For a button that toggles, where a double click's second half would undo its first. */
export const onSingleClick = (act) => (event) => event.detail > 1 || act();

export const choice = (name) => h("select", { "aria-label": name });

/** `options` are `[value, text]`. An address may hold a value that is not among them. */
export function setOptions(select, options, chosen = "") {
  const isOffered = options.some(([value]) => value === chosen);
  const all = isOffered ? options : [...options, [chosen, chosen]];
  redraw(select, all, () => all.map(([value, text]) => h("option", { value }, text)));
  select.value = chosen;
}

/** Folded away until it is opened. `key` keeps it open when it is drawn again. */
export const folded = (key, title, ...body) =>
  h("details", { "data-key": key }, h("summary", { "data-key": `${key} title` }, title), body);

export const pill = (text, tone) => h(`span.pill.${tone ?? ""}`, text);

export const empty = (title, ...rest) => h("div.empty", h("h2", title), rest);

/** A list of names and values. A pair with no value is left out. */
export const facts = (pairs) =>
  h(
    "dl.facts",
    pairs.map(([name, value]) => value && [h("dt", name), h("dd", value)]),
  );
