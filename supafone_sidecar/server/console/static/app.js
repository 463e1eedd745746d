// Signs in, and shows the page that the address names.

import { get } from "./api.js";
import { showBoard } from "./board.js";
import { showCall } from "./call.js";
import { empty, fill } from "./dom.js";
import { onKeys } from "./keys.js";
import { showOverview } from "./overview.js";
import { poll } from "./poll.js";
import { recall, remember } from "./saved.js";
import { showSignIn } from "./sign-in.js";

const byId = (id) => document.getElementById(id);
const PAGES = new Map([
  ["/call", showCall],
  ["/overview", showOverview],
]);
const THEMES = ["auto", "light", "dark"];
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
  if (!recall("token")) return showSignIn(page, problem, () => route());
  if (session)
    return (PAGES.get(path) ?? showBoard)(page, new URLSearchParams(search), session, signal);
  const show = (granted) => {
    session = granted;
    route();
  };
  const refused = (error) => void fill(page, empty("The console cannot start", error.message));
  poll({ read: () => get("session"), show, refused, every: 5000, signal });
}

// A fragment is never sent to a server, so no log has it. It is kept out of the history too.
function takeTokenFromAddress() {
  if (!location.hash.startsWith("#token=")) return;
  remember(
    "token",
    new URLSearchParams(location.hash.slice(1).replaceAll("+", "%2B")).get("token"),
  );
  history.replaceState(null, "", "#/");
  session = null;
}

function showBar(current) {
  const nav = document.querySelector("nav");
  nav.hidden = !session;
  byId("sign-out").hidden = !recall("token");
  for (const link of nav.children) link.ariaCurrent = link.dataset.page === current ? "page" : null;
  const role = [
    session?.tenant !== "default" && session?.tenant,
    session?.can_write === false && "Read-only",
  ];
  byId("role").textContent = role.filter(Boolean).join(" · ");
  byId("role").hidden = !byId("role").textContent;
}

function signOut(problem) {
  remember("token", null);
  session = null;
  byId("link").hidden = byId("trouble").hidden = true;
  document.body.classList.remove("offline");
  route(problem);
}

function setTheme(theme) {
  document.documentElement.dataset.theme = theme;
  byId("theme").textContent = `Theme: ${theme}`;
  remember("theme", theme, true);
}

const showKeys = () => byId("key-help").showModal();
byId("keys").addEventListener("click", showKeys);
byId("key-help")
  .querySelector("button")
  .addEventListener("click", () => byId("key-help").close());
byId("sign-out").addEventListener("click", () => signOut());
byId("theme").addEventListener("click", () =>
  setTheme(THEMES[(THEMES.indexOf(document.documentElement.dataset.theme) + 1) % THEMES.length]),
);
addEventListener("token-refused", () => signOut("The server no longer takes that token."));
addEventListener("hashchange", () => {
  route();
  scrollTo(0, 0);
  if (session) byId("page").focus({ preventScroll: true });
});
onKeys({ "?": showKeys, c: () => (location.hash = "/"), o: () => (location.hash = "/overview") });
setTheme(recall("theme") ?? "auto");
route();
