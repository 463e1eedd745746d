// What the browser remembers. Where storage is blocked, it lasts until the page is closed.

const fallback = new Map();

export function recall(name) {
  try {
    return sessionStorage.getItem(`sidecar.${name}`) ?? localStorage.getItem(`sidecar.${name}`);
  } catch {
    return fallback.get(name) ?? null;
  }
}

/** `null` forgets it. Unless `lasting`, it is kept for this tab alone. */
export function remember(name, value, lasting = false) {
  fallback.set(name, value);
  try {
    for (const storage of [sessionStorage, localStorage]) storage.removeItem(`sidecar.${name}`);
    if (value) (lasting ? localStorage : sessionStorage).setItem(`sidecar.${name}`, value);
  } catch {
    // The fallback has it.
  }
}
