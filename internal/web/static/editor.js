// The page for annotating, adjudicating and checking identifiers.

import { Commands } from "./commands.js";
import { Refusal, ask, button, byId, call, complain, count, element, isField } from "./dom.js";
import { inspector } from "./inspector.js";
import { Marks, gist, isOpen } from "./marks.js";
import { Outbox } from "./outbox.js";
import { NoteText, partsOf } from "./text.js";
import { NoteView } from "./view.js";

/** @import {Entry, Mark, Schema, Span, Work} from "./types.js" */

const page = byId("editor");
const url = `/api/v1/annotations/${page.dataset.layer}`;
/** @type {Schema} */
const schema = JSON.parse(byId("schema").textContent ?? "");
/** @type {Work} */
const work = await call("GET", url).catch((error) => {
  complain(error);
  throw error;
});
const note = new NoteText(work.text);
const view = new NoteView(Object.assign(byId("note"), { lang: work.lang ?? "" }), note);
const marks = new Marks(work.entries, (edit) => outbox?.put(edit));
const commands = new Commands(work, schema, marks, view);
const labels = new Map(schema.labels.map((label, colour) => [label.name, { colour, tag: label.short || label.name }]));

/** @param {Span} span @param {boolean} linked */
function lookOf(span, linked) {
  const { colour, tag } = labels.get(span.label) ?? { colour: 13, tag: span.label };
  const denied = span.attrs?.polarity === "negative" ? "no " : "";
  return { parts: partsOf(span), colour, open: isOpen(span), title: span.label, tag: `${denied}${tag}${isOpen(span) ? "?" : ""}${linked ? " →" : ""}` };
}

/** @param {Mark | undefined} mark */
function describe(mark) {
  const { span, relation } = mark ?? {};
  if (relation) return `a link ${relation.label}`;
  return span ? [`“${note.quote(span)}” as ${span.label}`, span.concept, span.note, span.confidence, ...Object.values(span.attrs ?? {})].filter(Boolean).join(", ") : "removed";
}

/** @param {Mark} mark the server orders keys in its own way, and adds some */
const essence = ({ span, relation }) => JSON.stringify([
  span && [gist(span), span.concept, span.note, span.confidence, Object.entries(span.attrs ?? {}).sort()],
  relation && [relation.label, relation.from, relation.to], isOpen(span ?? relation)]);

/** @type {Outbox<Mark, Entry> | undefined} */
const outbox = work.writable ? new Outbox({
  url, version: work.version, entries: work.entries,
  compare: (_, mine, theirs) => `Here: ${describe(mine)}. Elsewhere: ${describe(theirs?.value)}.`,
  show(id, entry) {
    if (essence(marks.get(id)) === essence(entry?.value ?? {})) return;
    marks.set(id, entry?.value ?? {});
    marks.forget(id);
    commands.hint = "Updated with changes from elsewhere.";
    redrawSoon();
  },
}) : undefined;

const opinions = (work.annotators ?? []).map(({ annotator, spans }) => {
  const text = element("div", { className: "note", lang: work.lang ?? "" });
  const heading = element("h2", {}, annotator);
  const own = new NoteView(text, note);
  for (const span of spans ?? []) own.set(span.id ?? "", lookOf(span, false));
  byId("opinions").append(element("div", { className: "opinion", tabIndex: 0 }, heading, text));
  byId("opinions").hidden = false;
  return { annotator, heading, view: own, spans: spans ?? [] };
});

/** Shows what each annotator marked where the chosen span is. @param {boolean} reveal */
function drawOpinions(reveal) {
  const { span } = commands;
  for (const opinion of opinions) {
    const there = opinion.spans.filter((other) => span && other.start < span.end && other.end > span.start);
    opinion.view.emphasise(new Map(there.map((other) => [other.id ?? "", "active"])));
    opinion.heading.replaceChildren(opinion.annotator, " ", element("small", {}, span && (there.map((other) => other.label).join(", ") || "nothing here")));
    if (span && reveal) opinion.view.reveal(span.start, "center");
  }
}

function drawMarks() {
  const linked = new Set(marks.standing().map(([, relation]) => relation.from));
  for (const id of marks.touched) {
    const span = marks.spans.get(id);
    view.set(id, span && lookOf(span, linked.has(id)));
  }
  marks.touched.clear();
  const ends = marks.relationsOf(commands.active).flatMap(([, { from, to }]) => [from, to]);
  view.emphasise(new Map([...ends, commands.linking].map((id) => [id, "linked"])).set(commands.active, "active"));
}

let inspected = "";

function draw() {
  drawMarks();
  const moved = inspected !== commands.active;
  if (moved && commands.span) view.reveal(commands.span.start, "nearest");
  drawOpinions(moved);
  const panel = byId("inspector");
  const focused = panel.contains(document.activeElement) ? document.activeElement : null;
  if (moved || !(focused instanceof HTMLInputElement)) {
    panel.replaceChildren(inspector(commands, run));
    if (focused) ((!moved && byId(focused.id)) || view.container).focus({ preventScroll: true });
  }
  inspected = commands.active;
  const waiting = marks.waiting().size;
  byId("next").replaceChildren(`${count(waiting, work.kind === "gold" ? "disagreement" : "suggestion")} left `, element("kbd", {}, "Space"));
  byId("hint").textContent = commands.linking ? "Click the mark to link to, or reach it with , and . and press Enter. Esc cancels."
    : commands.hint || (commands.span ? `${isOpen(commands.span) ? "Undecided: " : ""}${describe({ span: commands.span })}`.slice(0, 160) : "");
  commands.hint = "";
  page.querySelector("[data-command=undo]")?.toggleAttribute("disabled", marks.done.length === 0);
  page.querySelector("[data-command=redo]")?.toggleAttribute("disabled", marks.undone.length === 0);
}

let drawing = false;

function redrawSoon() {
  if (!drawing) queueMicrotask(() => ((drawing = false), draw()));
  drawing = true;
}

/** @param {() => unknown} command */
function run(command) {
  command();
  draw();
}

async function finish() {
  if (!outbox) return;
  const waiting = marks.waiting().size;
  if (waiting > 0 && work.kind !== "identifiers") {
    const question = element("p", {}, `${count(waiting, work.kind === "gold" ? "disagreement" : "suggestion")} still to decide.`);
    // Accepting every side of a disagreement is no decision.
    const answers = work.kind === "gold" ? ["Go to the next"] : ["Go to the next", "I have read them: accept all and finish"];
    if ((await ask([question], ...answers)) === 0) return run(() => commands.nextSuggestion());
    run(() => marks.edit(marks.acceptingAll()));
  }
  try {
    await outbox.sync();
    await call("POST", `${url}/finish`, { version: outbox.version });
    location.assign(`${page.dataset.back}/next`);
  } catch (error) {
    complain(error);
    if (error instanceof Refusal) outbox.sync();
  }
}

/** @type {Record<string, (event: KeyboardEvent) => unknown>} */
const readingKeys = {
  " ": (event) => commands.nextSuggestion(event.shiftKey ? -1 : 1),
  ",": () => commands.move(-1),
  ".": () => commands.move(1),
  "?": () => /** @type {HTMLDialogElement} */ (byId("help")).showModal(),
  Escape: () => ((commands.linking = ""), commands.choose(undefined)),
};

/** @type {typeof readingKeys} */
const editingKeys = {
  Enter: () => commands.accept(),
  Delete: () => commands.remove(),
  Backspace: () => commands.remove(),
  "=": () => commands.takeSelection(false),
  "+": () => commands.takeSelection(true),
  "*": () => commands.markOthers(),
  ">": () => commands.startLink(),
  "/": () => byId("concept")?.focus(),
  ";": () => byId("remark")?.focus(),
};

/** @param {KeyboardEvent} event @returns {(() => unknown) | undefined} */
function commandFor(event) {
  const { key, shiftKey, altKey } = event;
  // AltGr, which many keyboards need for * and >, comes as Ctrl with Alt.
  const control = (event.ctrlKey && !altKey) || event.metaKey;
  if (control && key === "Enter") return finish;
  if (isField(event.target)) return key === "Escape" ? () => view.container.focus() : undefined;
  if (event.target instanceof Element && event.target.closest("button, a") && (key === "Enter" || key === " ")) return undefined;
  if (key.startsWith("Arrow")) {
    const sideways = key === "ArrowLeft" || key === "ArrowRight";
    if (work.writable && shiftKey && sideways && commands.span && !view.selection()) return () => commands.resize(control ? 0 : 1, key === "ArrowLeft" ? -1 : 1, altKey);
    return altKey && !shiftKey ? undefined : () => view.moveSelection(event, commands.place);
  }
  if (control) {
    if (key.toLowerCase() === "z" && !shiftKey) return () => commands.undo();
    return key.toLowerCase() === "z" || key === "y" ? () => commands.redo() : undefined;
  }
  const action = readingKeys[key] ?? (work.writable ? editingKeys[key] : undefined);
  if (action) return () => action(event);
  const label = schema.labels.find((each) => each.key === key.toLowerCase());
  // On Czech and French keyboards a digit needs Shift, so there it cannot mean "another label".
  return label && work.writable && !altKey ? () => commands.label(label.name, shiftKey && key.toLowerCase() !== key.toUpperCase()) : undefined;
}

document.addEventListener("keydown", (event) => {
  const command = event.isComposing || document.querySelector("dialog[open]") ? undefined : commandFor(event);
  if (!command) return;
  event.preventDefault();
  run(command);
});

view.container.addEventListener("click", (event) => {
  if (view.selection()) return;
  const ids = view.idsAt(event.target);
  // Another click on the same place goes to the next mark there.
  if (ids.length > 0) run(() => (commands.choose(ids[(ids.indexOf(commands.active) + 1) % ids.length]), commands.linking && commands.link()));
  else if (event.detail === 1) setTimeout(() => view.selection() || getSelection()?.type !== "Caret" || run(() => commands.choose(undefined)), 300);
});

/** @type {Record<string, () => unknown>} */
const buttons = { undo: () => commands.undo(), redo: () => commands.redo(), nextSuggestion: () => commands.nextSuggestion(), help: () => readingKeys["?"](new KeyboardEvent("keydown")), finish };
for (const each of page.querySelectorAll("button")) {
  const command = buttons[each.dataset.command ?? ""];
  if (command) Object.assign(each, { onclick: () => run(command), onmousedown: (/** @type {Event} */ event) => event.preventDefault() });
  if (command === finish) each.hidden = !work.writable;
}
for (const [colour, { name, key, meaning }] of work.writable ? schema.labels.entries() : []) {
  const choice = Object.assign(button(name, () => {}), { className: `c${colour % 15}`, title: meaning, tabIndex: -1 });
  choice.onclick = (event) => run(() => commands.label(name, event.shiftKey));
  if (key) choice.prepend(element("kbd", {}, key));
  byId("labels").append(choice);
}

for (const { id, value } of outbox?.recover() ?? []) marks.set(id, value);
// Go on from the last edit, but with no mark chosen, which a stray key could change.
const last = work.entries.filter((entry) => entry.version > 0 && entry.value.span).sort((a, b) => a.version - b.version).at(-1)?.value.span;
draw();
if (last) view.reveal((commands.place = [last.start, last.end])[0], "center");
view.container.focus({ preventScroll: true });
page.dataset.ready = "";
