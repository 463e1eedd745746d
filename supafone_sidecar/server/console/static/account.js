// Who this tab is signed in as. It takes a token once and keeps it, whatever other tabs do.

import { device, tab } from "./saved.js";

export const account = { token: null, name: tab.get("name") ?? device.get("name") };

export function signIn(token, { name = account.name, lasting = false } = {}) {
  Object.assign(account, { token, name });
  tab.set("token", token);
  tab.set("name", name);
  if (lasting) device.set("token", token);
}

/** The device forgets this token too, but not another that a screen on a wall may be using. */
export function signOut() {
  if (device.get("token") === account.token) device.set("token", null);
  signIn(null);
}

/** Calls back when another tab signs the device out of the token that this one holds. */
export function onSignedOutElsewhere(act) {
  addEventListener("storage", ({ key, oldValue, newValue }) => {
    if (key === "sidecar.token" && !newValue && oldValue === account.token) act();
  });
}

signIn(tab.get("token") ?? device.get("token"));
