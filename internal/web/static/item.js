// One item of the form under review. The chosen one opens to be changed.

import { worded } from "./cells.js";
import { button, element, menu } from "./dom.js";

/** @import {Cells} from "./cells.js" */
/** @import {Evidence, Item} from "./types.js" */

/**
 * @typedef {object} Actions
 * @property {(change: {values?: string[], evidence?: Evidence[], why?: string}) => void} correct
 * @property {() => void} accept
 * @property {() => void} undo
 * @property {() => void} addEvidence
 * @property {(evidence: Evidence) => string} quote
 * @property {(evidence: Evidence) => void} reveal
 */

/** @type {Record<string, [RegExp, string]>} */
const shapes = {
  number: [/^-?\d+(\.\d+)?$/, "A number with a decimal point and no unit, such as 9.1"],
  date: [/^\d{4}(-\d\d(-\d\d(T\d\d:\d\d(:\d\d)?)?)?)?$/, "Year-month-day, such as 2024-03-01, or just 2024-03"],
};

/** @param {Item} item @param {string[]} values @param {(values: string[]) => void} change */
function valueField(item, values, change) {
  /** @type {[string, string][] | undefined} */
  const options = item.type === "yesno" || item.type === "diagnosis" ? [["yes", "yes"], ["no", "no"]] : item.options?.map(({ code, label }) => [code, label]);
  const several = item.repeats || item.pick === "all" || ["multichoice", "result", "text"].includes(item.type);
  if (options && several) {
    return element("div", { className: "row", role: "group", ariaLabel: "Value" }, ...options.map(([code, label], i) => element("label", { className: "tick" },
      element("input", { type: "checkbox", id: i ? `value${i}` : "value", checked: values.includes(code), onchange: () => change(values.includes(code) ? values.filter((value) => value !== code) : [...values, code]) }), label)));
  }
  if (options) {
    return element("label", {}, "Value", Object.assign(menu([["", "–"], ...options], values[0] ?? "", (value) => change(value ? [value] : [])), { id: "value" }));
  }
  const [shape, advice] = shapes[item.type] ?? [/./, ""];
  const field = several ? element("textarea", { rows: Math.max(1, values.length) }) : element("input", { autocomplete: "off" });
  Object.assign(field, { id: "value", defaultValue: values.join("\n"), placeholder: advice });
  field.onchange = () => {
    const typed = field.value.split("\n").map((line) => line.trim()).filter(Boolean);
    field.setCustomValidity(typed.every((value) => shape.test(value)) ? "" : advice);
    if (!field.reportValidity()) return;
    field.defaultValue = field.value;
    change(typed);
  };
  return element("label", {}, `Value${item.unit ? ` in ${item.unit}` : ""}${several ? ", one on each line" : ""}`, field);
}

/** @param {Item} item @param {Cells} cells @param {Actions} actions @param {boolean} writable */
function opened(item, cells, actions, writable) {
  if (cells.closed(item.id)) return element("p", { className: "quiet" }, "The form does not ask this, given its other answers, so it is not exported.");
  const { machine, decision, withheld, reopened } = cells.get(item.id);
  const own = cells.answer(item.id)?.evidence ?? [];
  const quotes = cells.evidence(item.id).map((evidence) => element("li", {},
    element("a", { href: "#", onclick: (event) => (event.preventDefault(), actions.reveal(evidence)) }, element("q", {}, actions.quote(evidence).slice(0, 300))),
    writable && own.includes(evidence) && Object.assign(button("×", () => actions.correct({ evidence: own.filter((other) => other !== evidence) })), { className: "plain", ariaLabel: "Remove this evidence" })));
  const qualifiers = Object.entries(cells.answer(item.id)?.attrs ?? {}).filter(([, value]) => value !== "actual").map(([name, value]) => `${name}: ${value}`).join(", ");
  const why = element("input", { id: "why", defaultValue: decision?.why ?? "", maxLength: 2000 });
  why.onchange = () => actions.correct({ why: (why.defaultValue = why.value).trim() });
  return element("div", { className: "stack" },
    !!item.note && element("p", { className: "quiet" }, item.note),
    cells.opened(item.id) && !machine && element("p", { className: "problem" }, "The form asks this since a correction. The engine passed over it, so look for it in the notes."),
    !!withheld && element("p", {}, `Left empty: ${withheld.reason}`),
    !!reopened && element("p", { className: "problem" }, `Filling again gave “${worded(item, machine?.values) || "nothing"}”. Accept that, or keep the decision.`),
    !reopened && !!machine?.conflict && element("p", { className: "problem" }, "The notes also say something else."),
    !reopened && !!decision && !!machine && String(machine.values) !== String(decision.answer.values) && element("p", { className: "quiet" }, `The engine said “${worded(item, machine.values)}”.`),
    !!qualifiers && element("p", { className: "quiet" }, qualifiers),
    quotes.length > 0 && element("ul", {}, ...quotes),
    writable && valueField(item, cells.answer(item.id)?.values ?? [], (values) => actions.correct({ values })),
    writable && !cells.blind && !!decision?.why && !decision.bulk && element("label", {}, "Reason", why),
    writable && element("div", { className: "row" },
      !cells.blind && (!decision || !!reopened) && button(machine ? "Accept" : "Confirm empty", actions.accept, "Enter"),
      !!reopened && button("Keep the decision", () => actions.correct({})),
      !!(cells.answer(item.id)?.values?.length || withheld) && button("Not in the notes", () => actions.correct({ values: [] })),
      button("Selection as evidence", actions.addEvidence, "E"),
      !!decision && button("Undo", actions.undo)));
}

/** @param {Item} item @param {Cells} cells @param {Actions | undefined} actions set on the chosen item @param {boolean} writable */
export function itemContent(item, cells, actions, writable) {
  const [state, kind] = cells.state(item.id);
  const head = element("div", { className: "head" }, element("span", {}, item.label),
    element("strong", {}, (!cells.closed(item.id) && worded(item, cells.answer(item.id)?.values)) || "–"), element("span", { className: `badge ${kind}` }, state));
  return actions ? [head, opened(item, cells, actions, writable)] : [head];
}
