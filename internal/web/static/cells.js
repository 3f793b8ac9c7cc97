// The answers of one record: what the server holds, overlaid with the verdicts that are on their way there.

/** @import {Answer, Cell, Evidence, Item, Review, Verdict} from "./types.js" */

/** @param {Item} item @param {string[] | null | undefined} values */
export function worded(item, values) {
  const labels = (values ?? []).map((value) => item.options?.find((option) => option.code === value)?.label ?? value);
  return labels.join("; ") + (labels.length > 0 && item.type === "number" && item.unit ? ` ${item.unit}` : "");
}

export class Cells {
  /** @type {Map<string, Verdict>} */
  unsent = new Map();

  /** @param {Review} review */
  constructor(review) {
    this.stored = new Map(Object.entries(review.cells));
    this.branches = review.branches;
    this.blind = !!review.check;
  }

  /** @param {string} id @returns {Cell} as it will be once saved */
  get(id) {
    const cell = this.stored.get(id) ?? { id, version: 0 };
    const verdict = this.unsent.get(id);
    if (!verdict) return cell;
    const answer = verdict.action === "accept" ? { values: [], ...cell.machine, status: "accepted" } : { values: verdict.values ?? [], evidence: verdict.evidence, status: "corrected" };
    return { ...cell, reopened: false, decision: verdict.action === "undo" ? undefined : { answer, why: verdict.why } };
  }

  /** @param {string} id @returns {Answer | undefined} */
  answer(id) {
    const { decision, machine } = this.get(id);
    return decision?.answer ?? machine;
  }

  /** What to show in the text: new evidence first, if the decision was reopened. @param {string} id @returns {Evidence[]} */
  evidence(id) {
    const { decision, machine, withheld, reopened } = this.get(id);
    const found = [...(machine?.evidence ?? []), ...(withheld?.evidence ?? [])];
    return decision && !reopened ? decision.answer.evidence ?? [] : [...found, ...(decision?.answer.evidence ?? [])];
  }

  /** @param {string} id */
  waits(id) {
    const { decision, machine, withheld, reopened } = this.get(id);
    return !this.closed(id) && !!(reopened || (!decision && (machine || withheld || this.opened(id))));
  }

  /** Whether the form does not ask the item, given the other answers. @param {string} id */
  closed(id) {
    return this.branches[id] === "closed";
  }

  /** Whether the engine passed over the item, which a correction has made the form ask. @param {string} id */
  opened(id) {
    return this.branches[id] === "opened" && !this.get(id).decision;
  }

  /** Lower comes first: what waits by its certainty, then the decided, the empty and the closed. @param {string} id */
  rank(id) {
    const { decision, machine, reopened } = this.get(id);
    if (this.closed(id)) return 4;
    if (!this.waits(id)) return decision ? 2 : 3;
    return reopened || !machine || machine.conflict ? -1 : machine.confidence ?? 0;
  }

  /** @param {string} id @returns {[string, string]} the badge's text and class */
  state(id) {
    const { decision, machine, withheld, reopened } = this.get(id);
    if (this.closed(id)) return ["not asked", ""];
    if (this.opened(id) && !machine) return ["! now asked", "failed"];
    if (reopened) return ["! reopened", "failed"];
    if (decision) return [this.blind ? "✓ entered" : decision.bulk ? "✓ in bulk" : decision.answer.status === "accepted" ? "✓ accepted" : "✓ corrected", "done"];
    if (machine?.conflict) return ["! conflicting", "failed"];
    // Confidence ranks answers and is no probability, so it is shown in words.
    const confidence = machine?.confidence ?? 0;
    if (machine) return [confidence >= 0.9 ? "stated" : confidence >= 0.8 ? "likely" : "doubtful", "running"];
    return withheld ? ["! ambiguous", "failed"] : [this.blind ? "empty" : "not found", ""];
  }

  /**
   * The verdict that changes some of an answer and keeps the rest.
   * @param {string} id @param {{values?: string[], evidence?: Evidence[], why?: string}} change
   * @returns {Verdict}
   */
  correction(id, change) {
    const { decision, machine } = this.get(id);
    const values = change.values ?? this.answer(id)?.values ?? [];
    const evidence = (change.evidence ?? this.answer(id)?.evidence ?? this.evidence(id)).map(({ doc, start, end }) => ({ doc, start, end }));
    const reasons = ["Missed by the engine", "Not supported by the notes", "Wrong value", "Better evidence"];
    const usual = reasons[!machine ? 0 : values.length === 0 ? 1 : String(values) !== String(machine.values) ? 2 : 3];
    const typed = change.why ?? (reasons.includes(decision?.why ?? "") ? "" : decision?.why);
    return { action: "correct", values, evidence: values.length > 0 ? evidence : [], why: typed || (this.blind ? "" : usual) };
  }
}
