// Signs in, and shows the page that the address names.

import { account, onSignedOutElsewhere, signIn, signOut } from "./account.js";
import { get } from "./api.js";
import { showBoard } from "./board.js";
import { showCall } from "./call.js";
import { empty, fill } from "./dom.js";
import { onKeys } from "./keys.js";
import { showOverview } from "./overview.js";
import { poll } from "./poll.js";
import { device } from "./saved.js";
import { showSignIn } from "./sign-in.js";

const byId = (id) => document.getElementById(id);
const PAGES = new Map([
  ["/call", showCall],
  ["/overview", showOverview],
]);
const THEMES = ["auto", "light", "dark"];
const HEARTBEAT_MS = 1500;
let session = null;
let leaving = new AbortController();

function route(problem) {
  leaving.abort();
  leaving = new AbortController();
  takeTokenFromAddress();
  const [page, signal] = [fill(byId("page")), leaving.signal];
  const [path, search] = location.hash.slice(1).split(/\?(.*)/s);
  document.title = "Supafone Sidecar";
  showBar(path === "/overview" ? "overview" : "calls");
  if (!account.token) return showSignIn(page, problem, () => route());
  if (session) (PAGES.get(path) ?? showBoard)(page, new URLSearchParams(search), session, signal);
  // Asked again and again: some pages poll seldom, and would not notice a server that has gone.
  const show = (granted) => {
    if (JSON.stringify(granted) === JSON.stringify(session)) return;
    session = granted;
    route();
  };
  const refused = (error) => void fill(page, empty("The console cannot start", error.message));
  poll({ read: () => get("session"), show, refused, every: HEARTBEAT_MS, signal });
}

// A fragment is never sent to a server, so no log has it. It is kept out of the history too.
function takeTokenFromAddress() {
  if (!location.hash.startsWith("#token=")) return;
  signIn(new URLSearchParams(location.hash.slice(1).replaceAll("+", "%2B")).get("token"));
  history.replaceState(null, "", "#/");
  session = null;
}

function showBar(current) {
  const nav = document.querySelector("nav");
  nav.hidden = !session;
  byId("sign-out").hidden = !account.token;
  for (const link of nav.children) link.ariaCurrent = link.dataset.page === current ? "page" : null;
  const role = [
    session?.tenant !== "default" && session?.tenant,
    session?.can_write === false && "Read-only",
  ];
  byId("role").textContent = role.filter(Boolean).join(" · ");
  byId("role").hidden = !byId("role").textContent;
}

function leave(problem) {
  signOut();
  session = null;
  route(problem);
}

function setTheme(theme) {
  document.documentElement.dataset.theme = theme;
  byId("theme").textContent = `Theme: ${theme}`;
  device.set("theme", theme);
}

const showKeys = () => byId("key-help").showModal();
byId("keys").addEventListener("click", showKeys);
byId("key-help")
  .querySelector("button")
  .addEventListener("click", () => byId("key-help").close());
byId("sign-out").addEventListener("click", () => leave());
onSignedOutElsewhere(() => leave());
byId("theme").addEventListener("click", () =>
  setTheme(THEMES[(THEMES.indexOf(document.documentElement.dataset.theme) + 1) % THEMES.length]),
);
addEventListener("token-refused", () => leave("The server no longer takes that token."));
addEventListener("hashchange", () => {
  route();
  scrollTo(0, 0);
  if (session) byId("page").focus({ preventScroll: true });
});
onKeys({ "?": showKeys, c: () => (location.hash = "/"), o: () => (location.hash = "/overview") });
setTheme(device.get("theme") ?? "auto");
route();
