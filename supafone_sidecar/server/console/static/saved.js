// What the browser remembers, for this tab or for the device. Where storage is blocked, nothing is.

const store = (open) => ({
  get(name) {
    try {
      return open().getItem(`sidecar.${name}`);
    } catch {
      return null;
    }
  },
  /** An empty value forgets it. */
  set(name, value) {
    try {
      if (value) open().setItem(`sidecar.${name}`, value);
      else open().removeItem(`sidecar.${name}`);
    } catch {
      // The page holds on to what it needs until it is closed.
    }
  },
});

export const tab = store(() => sessionStorage);
export const device = store(() => localStorage);
