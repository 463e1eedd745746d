const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const filter = document.getElementById("filter");
const tray = document.getElementById("marks");

function show(finding) {
  filter.value = finding;
  for (const call of all(".call"))
    call.hidden = Boolean(finding) && !call.dataset.findings.split(" ").includes(finding);
  document.querySelector(".call:not([hidden])").open = true;
}

function marks() {
  const mark = (control, finding, verdict) => ({
    finding,
    verdict,
    text: control.closest("li").querySelector(".said").textContent,
    tool: control.closest("li").dataset.after || undefined,
  });
  return [
    ...all('[aria-pressed="true"]').map((button) =>
      mark(button, button.closest(".found").dataset.finding, button.dataset.verdict),
    ),
    ...all("li select")
      .filter((select) => select.value)
      .map((select) => mark(select, select.value, "missed")),
  ];
}

function count() {
  const { length } = marks();
  tray.hidden = !length;
  tray.firstChild.textContent = `${length} mark${length === 1 ? "" : "s"}`;
}

function save() {
  const lines = marks().map((mark) => JSON.stringify(mark) + "\n");
  const href = URL.createObjectURL(new Blob(lines));
  Object.assign(document.createElement("a"), { href, download: "marks.jsonl" }).click();
}

document.addEventListener("click", ({ target }) => {
  if (target.dataset.show) show(target.dataset.show);
  if (target.matches("#marks button")) save();
  if (target.matches(".missed")) {
    const speaker = target.closest("li").classList[0];
    const select = document.getElementById(`missed-${speaker}`).content.firstChild.cloneNode(true);
    target.replaceWith(select);
    select.focus();
  }
  if (target.dataset.verdict) {
    for (const button of all("button", target.parentNode))
      button.ariaPressed = String(button === target && button.ariaPressed !== "true");
    count();
  }
});

document.addEventListener("change", ({ target }) =>
  target === filter ? show(filter.value) : count(),
);
