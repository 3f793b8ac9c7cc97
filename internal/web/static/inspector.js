// The panel that shows and changes the chosen mark.

import { button, call, element, menu } from "./dom.js";
import { decided, isOpen } from "./marks.js";

/** @import {Commands} from "./commands.js" */
/** @import {Span} from "./types.js" */
/** @typedef {(command: () => void) => void} Run does a command and redraws */

/** @param {string[]} names @returns {[string, string][]} */
const plain = (names) => names.map((name) => [name, name]);

/** @param {string} text @param {HTMLElement} field */
const labelled = (text, field) => element("label", {}, text, Object.assign(field, { id: field.id || `field-${text}` }));

/** @param {Commands} commands @param {{status?: string, by?: string, ext?: {supporters?: string[]}}} mark */
function origin(commands, mark) {
  if (commands.work.kind === "gold" && mark.ext?.supporters) return `Marked by ${mark.ext.supporters.join(", ")}.`;
  return isOpen(mark) ? "Suggested by a program." : "";
}

/** @param {Commands} commands @param {Run} run @param {Span} span */
function conceptSearch(commands, run, span) {
  const results = element("ul", { id: "concepts" });
  const search = async () => {
    const query = field.value;
    const url = `/api/v1/concepts?${new URLSearchParams({ q: query, lang: commands.work.lang ?? "" })}`;
    /** @type {{id: string, name: string, term: string}[] | undefined} */
    const found = await call("GET", url).catch(() => undefined);
    if (query !== field.value) return;
    results.replaceChildren(...(found ?? []).map(({ id, name, term }) => {
      const choice = button(term === name ? name : `${term} (${name})`, () => run(() => {
        commands.view.container.focus();
        commands.change({ concept: id });
      }));
      choice.className = "concept";
      choice.append(" ", element("small", {}, id));
      return element("li", {}, choice);
    }));
    if (query && !found?.length) results.append(element("li", { className: "quiet" }, found ? "No concept has those words." : "No connection."));
  };
  const field = element("input", { id: "concept", type: "search", autocomplete: "off", placeholder: span.concept ?? "Search", oninput: search });
  field.onfocus = () => {
    field.value ||= commands.view.note.quote(span).slice(0, 100);
    field.select();
    search();
  };
  field.onkeydown = (event) => {
    if (event.key === "Enter") results.querySelector("button")?.click();
    if (event.key === "ArrowDown") results.querySelector("button")?.focus();
  };
  const chosen = !!span.concept && element("p", {}, element("code", {}, span.concept), " ", button("Unlink", () => run(() => commands.change({ concept: undefined }))));
  return [labelled("Concept", field), results, chosen];
}

/** @param {Commands} commands @param {Run} run @param {Span} span */
function details(commands, run, span) {
  let typing = false;
  // Each letter is saved as it is typed, and the whole note is one step to undo.
  const note = element("input", { id: "remark", value: span.note ?? "", maxLength: 2000, autocomplete: "off" });
  note.oninput = () => {
    run(() => commands.change({ note: note.value || undefined }, typing));
    typing = true;
  };
  note.onkeydown = (event) => void (event.key === "Enter" && commands.view.container.focus());
  const confidence = menu([["", "sure"], ["0.7", "fairly sure"], ["0.4", "unsure"]], isOpen(span) ? "" : String(span.confidence ?? ""),
    (value) => run(() => commands.change({ confidence: Number(value) || undefined })));
  const attributes = (commands.schema.attributes ?? []).map(({ name, values }) =>
    labelled(name, menu([["", "–"], ...plain(values)], span.attrs?.[name] ?? "", (value) => run(() => {
      const { [name]: _, ...others } = commands.span?.attrs ?? {};
      commands.change({ attrs: value ? { ...others, [name]: value } : others });
    }))));
  return [...conceptSearch(commands, run, span), labelled(span.label === "Abbreviation" ? "Expansion" : "Note", note), labelled("Confidence", confidence), ...attributes];
}

/** @param {Commands} commands @param {Run} run */
function relations(commands, run) {
  const { marks, view, active } = commands;
  const rows = marks.relationsOf(active).map(([id, relation]) => {
    const outward = relation.from === active;
    const other = /** @type {Span} */ (marks.spans.get(outward ? relation.to : relation.from));
    const put = (/** @type {string} */ label) => run(() => marks.edit([[id, { relation: { ...decided(relation), label } }]]));
    const kind = Object.assign(menu(plain(commands.schema.relations ?? []), relation.label, put), { ariaLabel: "Kind of link", id: `link-${id}` });
    return element("li", {}, kind, `${outward ? "→" : "←"} ${view.note.quote(other)}`,
      isOpen(relation) && !!relation.ext && element("small", {}, origin(commands, relation)),
      element("div", { className: "row" }, isOpen(relation) && button("Accept", () => put(relation.label)),
        button(isOpen(relation) ? "Reject" : "Remove", () => run(() => marks.edit([[id, {}]])))));
  });
  return [element("h3", {}, "Links"), element("ul", {}, ...rows), element("div", {}, button("Link to another mark", () => run(() => commands.startLink()), ">"))];
}

/** @param {Commands} commands */
function guide({ work }) {
  const steps = {
    annotation: ["Select text and press a label's key.", "Dashed marks are suggestions. Space goes to the next, Enter accepts it, and Delete rejects it.", "Click a mark to change it."],
    gold: ["Solid marks are agreed.", "Dashed marks are disagreements. Space goes to the next, Enter accepts it, and Delete rejects it.", "You can also change or add marks."],
    identifiers: ["Read the whole note.", "Select any identifier that is not marked, and press a label's key.", "Click a mark that identifies nobody, and press Delete.", "Every mark that is left is taken out."],
  }[work.kind];
  return work.writable ? [element("h2", {}, "How it works"), ...steps.map((step) => element("p", { className: "quiet" }, step))] : [element("p", {}, "This can be read, but not changed.")];
}

/** @param {Commands} commands @param {Run} run */
export function inspector(commands, run) {
  const { span, work } = commands;
  if (!span) return element("fieldset", {}, ...guide(commands));
  const act = (/** @type {string} */ text, /** @type {() => void} */ command, key = "") => button(text, () => run(command), key);
  const nudge = (/** @type {0 | 1} */ edge, /** @type {number} */ direction) => Object.assign(
    act(direction < 0 ? "‹" : "›", () => commands.resize(edge, direction, false)), { ariaLabel: `Move its ${edge ? "end" : "start"} ${direction < 0 ? "left" : "right"}` });
  const waitsForLink = !isOpen(span) && commands.marks.waiting().has(commands.active);
  return element("fieldset", { disabled: !work.writable },
    element("h2", {}, element("q", {}, commands.view.note.quote(span).slice(0, 200))),
    element("p", { className: "quiet" }, waitsForLink ? "Its link below is not decided." : origin(commands, span)),
    element("div", { className: "row" }, (isOpen(span) || waitsForLink) && act("Accept", () => commands.accept(), "Enter"),
      act(isOpen(span) || waitsForLink ? "Reject" : "Remove", () => commands.remove(), "Delete")),
    labelled("Label", menu(plain(commands.schema.labels.map((label) => label.name)), span.label, (label) => run(() => commands.change({ label })))),
    ...(work.kind === "identifiers" ? [] : details(commands, run, span)),
    element("h3", {}, "Its text"),
    element("div", { className: "row" }, element("small", {}, "Start"), nudge(0, -1), nudge(0, 1), element("small", {}, "End"), nudge(1, -1), nudge(1, 1)),
    element("div", { className: "row" }, act("Move to selection", () => commands.takeSelection(false), "="), act("Add selection", () => commands.takeSelection(true), "+"),
      act("Mark other occurrences", () => commands.markOthers(), "*")),
    ...(commands.schema.relations?.length ? relations(commands, run) : []));
}
