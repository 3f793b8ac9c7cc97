// The page for reviewing a filled form beside its notes, and for filling one blind.

import { Cells, worded } from "./cells.js";
import { ask, byId, call, complain, count, element, isField, notify } from "./dom.js";
import { itemContent } from "./item.js";
import { Outbox } from "./outbox.js";
import { NoteText } from "./text.js";
import { NoteView } from "./view.js";

/** @import {Branches, Cell, Item, Review, Verdict} from "./types.js" */

const page = byId("review");
const url = `/api/v1/records/${page.dataset.record}`;
/** @type {Review} */
const review = await call("GET", url).catch((error) => {
  complain(error);
  throw error;
});
const cells = new Cells(review);
const items = new Map(review.definition.items.map((item) => [item.id, item]));
const rows = new Map([...items.keys()].map((id) => [id, element("div", { className: "item", tabIndex: -1, onclick: () => id === active || choose(id) })]));
const views = new Map(review.sources.map(({ id, text, lang, date }) => {
  const container = element("div", { className: "note", lang: lang ?? "" });
  byId("sources").append(element("h2", {}, date ? `${id} · ${date}` : id), container);
  return [id, new NoteView(container, new NoteText(text))];
}));
/** The ids of the items as they are listed. @type {string[]} */
let order = [];
let active = "";
/** The marks that each item has in the notes. @type {Map<string, {doc: string, mark: string}[]>} */
const painted = new Map();

/** @type {Outbox<Verdict, Cell> | undefined} */
const outbox = review.writable ? new Outbox({
  url, version: review.version, entries: [...cells.stored.values()],
  compare(id, mine, theirs) {
    const item = /** @type {Item} */ (items.get(id));
    const there = theirs?.decision && !theirs.reopened ? theirs.decision.answer : theirs?.machine;
    const here = mine.action === "correct" ? worded(item, mine.values) || "empty" : mine.action;
    return `${item.label}. Here: ${here}. Elsewhere: ${worded(item, there?.values) || "empty"}${there?.by ? `, by ${there.by}` : ""}.`;
  },
  show(id, cell) {
    if (cell) cells.stored.set(id, cell);
    cells.unsent.delete(id);
    if (items.has(id)) draw([id]);
  },
  saved(/** @type {{branches: Branches}} */ { branches }) {
    const changed = order.filter((id) => cells.branches[id] !== branches[id]);
    cells.branches = branches;
    if (changed.length === 0) return;
    list();
    draw(changed);
  },
}) : undefined;

/** @param {Verdict} verdict */
function decide(verdict) {
  if (!outbox || cells.closed(active)) return;
  byId("notices").replaceChildren();
  cells.unsent.set(active, verdict);
  outbox.put([[active, verdict]]);
  // A field reports its change while the focus is leaving it, which must arrive before the field is replaced.
  setTimeout(draw, 0, [active]);
}

/** @type {import("./item.js").Actions} */
const actions = {
  correct: (change) => decide(cells.correction(active, change)),
  undo: () => decide({ action: "undo" }),
  accept() {
    if (!cells.blind && (cells.waits(active) || !cells.get(active).decision)) decide({ action: "accept" });
    const at = order.indexOf(active);
    choose([...order.slice(at + 1), ...order.slice(0, at)].find((id) => cells.waits(id)) ?? order[at + 1] ?? active);
  },
  addEvidence() {
    const [selected] = [...views].flatMap(([doc, view]) => [view.selection()].flatMap((range) => (range ? [{ doc, start: range[0], end: range[1] }] : [])));
    const item = /** @type {Item} */ (items.get(active));
    const { values, evidence = [] } = cells.answer(active) ?? {};
    const quoted = selected && (item.type === "text" || item.type === "result") ? [actions.quote(selected)] : [];
    byId("notices").replaceChildren();
    if (!selected) return notify(false, "Select the words in the note first.");
    if (!values?.length && quoted.length === 0) return notify(false, "Enter the value first, then add its evidence.");
    actions.correct({ values: values?.length ? values : quoted, evidence: [...evidence, selected] });
    getSelection()?.removeAllRanges();
    rows.get(active)?.focus();
  },
  quote: (evidence) => views.get(evidence.doc)?.note.quote(evidence) ?? "",
  reveal: (evidence) => views.get(evidence.doc)?.reveal(evidence.start, "center"),
};

/** A field whose text is not saved yet. */
const draft = () => [...page.querySelectorAll(".item textarea, .item input:not([type=checkbox])")]
  .map((field) => /** @type {HTMLInputElement} */ (field)).find((field) => field.value !== field.defaultValue);

/** @param {string[]} ids */
function draw(ids) {
  for (const id of ids) {
    const row = /** @type {HTMLElement} */ (rows.get(id));
    const focused = row.contains(document.activeElement) ? document.activeElement : null;
    if (id !== active || !draft()) {
      row.replaceChildren(...itemContent(/** @type {Item} */ (items.get(id)), cells, id === active ? actions : undefined, review.writable));
      if (focused) (byId(focused.id) ?? row).focus({ preventScroll: true });
    }
    row.classList.toggle("active", id === active);
    for (const { doc, mark } of painted.get(id) ?? []) views.get(doc)?.set(mark);
    painted.set(id, cells.evidence(id).map(({ doc, start, end }, i) => {
      views.get(doc)?.set(`${i} ${id}`, { parts: [[start, end]] });
      return { doc, mark: `${i} ${id}` };
    }));
  }
  for (const view of views.values()) view.emphasise(new Map(painted.get(active)?.map(({ mark }) => [mark, "active"])));
  const waiting = [...items.keys()].filter((id) => cells.waits(id)).length;
  byId("left").textContent = waiting > 0 ? `${count(waiting, "answer")} to review` : "All answers are reviewed";
}

/** Saves what is being typed, and reports whether that could be done. */
function saveDraft() {
  draft()?.dispatchEvent(new Event("change"));
  return !draft();
}

/** @param {string} id */
function choose(id) {
  if (!saveDraft()) return;
  const before = active;
  active = id;
  draw(before && before !== id ? [before, id] : [id]);
  rows.get(id)?.focus({ preventScroll: true });
  rows.get(id)?.scrollIntoView({ block: "nearest" });
  const [first] = cells.evidence(id);
  if (first) actions.reveal(first);
}

function list() {
  const inOrder = cells.blind || /** @type {HTMLInputElement} */ (byId("in-order")).checked;
  const heading = (/** @type {string} */ id) => (inOrder ? items.get(id)?.section ?? "" : ["Least certain first", "Reviewed", "Not found in the notes", "Not asked"][Math.max(0, Math.ceil(cells.rank(id)) - 1)]);
  order = inOrder ? [...items.keys()] : [...items.keys()].sort((a, b) => cells.rank(a) - cells.rank(b));
  const focused = document.activeElement;
  byId("items").replaceChildren(...order.flatMap((id, i) => [
    ...(heading(id) && (i === 0 || heading(id) !== heading(order[i - 1])) ? [element("h2", {}, heading(id))] : []), /** @type {HTMLElement} */ (rows.get(id))]));
  if (focused instanceof HTMLElement) focused.focus({ preventScroll: true });
}

async function onward() {
  if (!saveDraft()) return;
  const completes = cells.blind && outbox;
  if (completes && (await ask([element("p", {}, "Empty items count as not in the notes, and nothing can be changed afterwards.")], "Go back", "Complete")) === 0) return;
  const before = new Set(order.filter((id) => cells.waits(id)));
  await outbox?.sync();
  // The last correction may have made the form ask more.
  const asked = order.find((id) => cells.waits(id) && !before.has(id));
  if (asked) return choose(asked);
  if (completes) await call("POST", `${url}/finish`, { version: outbox.version });
  location.assign(`/forms/${review.form}/next?after=${page.dataset.record}&check=${review.check ?? 0}`);
}

async function acceptRest() {
  const why = element("input", { defaultValue: "Read against the notes as a whole", maxLength: 2000 });
  const question = [element("p", {}, "The audit report will say that these answers were accepted in bulk."), element("label", {}, "Reason", why), element("p")];
  if (!outbox || !saveDraft() || (await ask(question, "Go back", "Accept the rest")) === 0) return;
  await outbox.sync();
  await call("POST", `${url}/accept`, { version: outbox.version, why: why.value });
  await outbox.sync();
}

/** @param {KeyboardEvent} event @returns {(() => unknown) | undefined} */
function commandFor(event) {
  const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
  const target = /** @type {Element} */ (event.target);
  const control = event.ctrlKey || event.metaKey;
  if (control && key === "Enter") return () => onward().catch(complain);
  if (isField(target)) return key === "Escape" || (key === "Enter" && !target.matches("textarea")) ? () => choose(active) : undefined;
  if (key.startsWith("Arrow") && target === byId("sources")) {
    const [evidence] = cells.evidence(active);
    const view = [...views.values()].find((each) => each.selection()) ?? views.get(evidence?.doc) ?? [...views.values()][0];
    return () => view.moveSelection(event, [evidence?.start ?? 0, evidence?.start ?? 0]);
  }
  if (control || event.altKey || (key === "Enter" && target.closest("button, a"))) return undefined;
  const step = (/** @type {number} */ by) => () => choose(order[order.indexOf(active) + by] ?? active);
  const say = (/** @type {string} */ value) => () => ["yesno", "diagnosis"].includes(items.get(active)?.type ?? "") && actions.correct({ values: [value] });
  const clear = () => actions.correct({ values: [] });
  /** @type {Record<string, () => unknown>} */
  const keys = {
    ArrowDown: step(1), ArrowUp: step(-1), Escape: () => choose(active), t: selectInText, Enter: actions.accept,
    ...(outbox && { y: say("yes"), n: say("no"), c: () => byId("value")?.focus(), e: actions.addEvidence, Delete: clear, Backspace: clear }),
  };
  return keys[key];
}

/** Gives the arrow keys to the text. Pressed again, it goes to the next note. */
function selectInText() {
  const all = [...views.values()];
  const at = all.findIndex((view) => view.selection());
  const [evidence] = at < 0 ? cells.evidence(active) : [];
  const view = views.get(evidence?.doc) ?? all[(at + 1) % all.length];
  byId("sources").focus();
  view.select(evidence ? [evidence.start, evidence.end] : view.note.words[0] ?? [0, 0]);
}

document.addEventListener("keydown", (event) => {
  const command = event.isComposing || document.querySelector("dialog[open]") ? undefined : commandFor(event);
  if (!command) return;
  event.preventDefault();
  command();
});
for (const view of views.values()) {
  view.container.onclick = (event) => {
    const [mark] = view.idsAt(event.target);
    if (mark && !view.selection() && event.detail === 1 && !mark.endsWith(` ${active}`)) choose(mark.slice(mark.indexOf(" ") + 1));
  };
}
addEventListener("beforeunload", (event) => void (saveDraft() || event.preventDefault()));
byId("in-order").onchange = list;
byId("onward").onclick = () => onward().catch(complain);
byId("rest")?.addEventListener("click", () => acceptRest().catch(complain));

for (const { id, value } of outbox?.recover() ?? []) cells.unsent.set(id, value);
list();
draw(order);
choose(order[0]);
page.dataset.ready = "";
