// Requests to the server. The token travels in a header, never in a URL.

import { account } from "./account.js";

const TIMEOUT_MS = 15_000;

export class Refused extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

/** The query string of the values that are set. */
export const query = (values) =>
  new URLSearchParams(Object.entries(values).filter(([, value]) => value)).toString();

export async function request(path, { body, token = account.token, timeout = TIMEOUT_MS } = {}) {
  const response = await fetch(`v1/console/${path}`, {
    method: body ? "POST" : "GET",
    body: body && JSON.stringify(body),
    headers: {
      Authorization: `Bearer ${token}`,
      ...(body && { "Content-Type": "application/json" }),
    },
    signal: timeout ? AbortSignal.timeout(timeout) : undefined,
  });
  if (response.ok) return response;
  const problem = await response.json().catch(() => ({}));
  throw new Refused(response.status, problem.message ?? `the server answered ${response.status}`);
}

export const get = async (path, values = {}) => (await request(`${path}?${query(values)}`)).json();

export const post = async (path, body) =>
  (await request(path, { body: { ...body, author: account.name || null } })).json();

export const why = (error) =>
  error instanceof Refused ? error.message : "the server cannot be reached";
