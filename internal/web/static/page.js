// What every page does: post its forms, show their outcomes, and follow jobs.

import { byId, call, complain, element, explain, notify, user } from "./dom.js";
import { unsavedPages } from "./outbox.js";

/** @type {Set<HTMLFormElement>} */
const changed = new Set();

/** @param {HTMLFormElement} form @param {HTMLElement | null} submitter */
async function post(form, submitter) {
  const question = form.id === "signout" && unsavedPages().length > 0
    ? "Some of your edits are not saved yet. They wait on this computer until you sign in here again. Sign out?"
    : form.dataset.confirm;
  if (question && !confirm(question)) return;
  const data = new FormData(form);
  const body = form.enctype === "multipart/form-data" ? data : new URLSearchParams([...data].map(([name, value]) => [name, String(value)]));
  const label = submitter?.textContent ?? "";
  form.querySelector(".notice")?.remove();
  if (submitter) Object.assign(submitter, { disabled: true, textContent: "Working…" });
  try {
    const outcome = await call("POST", form.getAttribute("action") ?? "", body);
    sessionStorage.setItem("outcome", JSON.stringify(outcome));
    changed.delete(form);
    location.assign(outcome.location ?? location.pathname + location.search);
  } catch (error) {
    const notice = element("p", { className: "notice problem", role: "alert" }, explain(error));
    form.append(notice);
    notice.scrollIntoView({ block: "nearest" });
    if (submitter) Object.assign(submitter, { disabled: false, textContent: label });
  }
}

function showOutcome() {
  /** @type {{message?: string, problems?: string[], secret?: string}} */
  const { message, problems, secret } = JSON.parse(sessionStorage.getItem("outcome") ?? "{}");
  sessionStorage.removeItem("outcome");
  const copy = element("input", { value: secret, readOnly: true, id: "secret", ariaLabel: "To copy", onfocus: () => copy.select() });
  if (message) notify(false, message, !!secret && copy);
  if (problems) notify(true, "Please look at these:", element("ul", {}, ...problems.map((problem) => element("li", {}, problem))));
}

/** @param {HTMLElement} row */
async function follow(row) {
  const url = `/api/v1/jobs/${row.dataset.job}`;
  const steer = row.querySelector("button");
  steer?.addEventListener("click", () => call("POST", `${url}/${steer.dataset.steer}`).then(() => location.reload(), complain));
  for (let pause = 150; row.dataset.state === "running"; pause = Math.min(1000, pause * 1.5)) {
    await new Promise((resolve) => setTimeout(resolve, pause));
    const job = await call("GET", url).catch(() => undefined);
    if (job && job.state !== "running") return location.reload();
    if (!job) continue;
    row.querySelector("progress")?.setAttribute("value", job.done);
    row.querySelector("[data-done]")?.replaceChildren(job.done.toLocaleString("en"));
  }
}

/** Keeps the list of workers current, from the same page as the server now renders it. */
async function followWorkers() {
  const html = document.hidden ? "" : await fetch(location.pathname).then((response) => response.text()).catch(() => "");
  const fresh = new DOMParser().parseFromString(html, "text/html").getElementById("workers");
  if (fresh) byId("workers")?.replaceWith(fresh);
}

document.addEventListener("submit", (event) => {
  const form = /** @type {HTMLFormElement} */ (event.target);
  if (form.method !== "post" || "native" in form.dataset) return;
  event.preventDefault();
  post(form, event.submitter);
});
for (const form of document.forms) {
  if ("guard" in form.dataset) form.addEventListener("input", () => changed.add(form));
}
addEventListener("beforeunload", (event) => void (changed.size > 0 && event.preventDefault()));
// The back button must not show notes from memory after a sign-out.
addEventListener("pageshow", (event) => void (event.persisted && location.reload()));

if (byId("notices")) showOutcome();
for (const page of user ? unsavedPages() : []) {
  if (page !== location.pathname) notify(true, "This computer holds edits that are not saved yet. ", element("a", { href: page }, "Open them to save them."));
}
for (const row of document.querySelectorAll("[data-job]")) follow(/** @type {HTMLElement} */ (row));
if (byId("workers")) setInterval(followWorkers, 5000);
document.body.dataset.ready = "";
