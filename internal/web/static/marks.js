// The marks of one layer, with undo. Values are never changed in place.

/** @import {Entry, Mark, Part, Relation, Span} from "./types.js" */
/** @typedef {[string, Mark][]} Edit */

export const newId = () => "u" + [...crypto.getRandomValues(new Uint32Array(2))].map((n) => n.toString(36)).join("");

/** @param {{status?: string} | undefined} mark */
export const isOpen = (mark) => mark?.status === "suggested";

/**
 * A mark as a person's own. The server works out whether that accepts or corrects a suggestion.
 * @template {Span | Relation} T @param {T} mark @returns {T}
 */
export const decided = (mark) => (isOpen(mark) ? { ...mark, status: undefined, confidence: undefined } : mark);

/** @param {Part[]} parts in any order; those that touch are joined */
export function rangeOf(parts) {
  /** @type {Part[]} */
  const joined = [];
  for (const [start, end] of parts.toSorted((a, b) => a[0] - b[0])) {
    const last = joined.at(-1);
    if (last && start <= last[1]) last[1] = Math.max(last[1], end);
    else joined.push([start, end]);
  }
  return { start: joined[0][0], end: joined[joined.length - 1][1], fragments: joined.length > 1 ? joined : undefined };
}

/** @param {Span} span */
export const gist = (span) => `${span.label} ${span.start} ${span.end} ${span.fragments ?? ""}`;

export class Marks {
  /** @type {Map<string, Span>} */
  spans = new Map();
  /** @type {Map<string, Relation>} */
  relations = new Map();
  /** @type {Edit[]} */
  undone = [];
  /** @type {Edit[]} */
  done = [];
  /** The spans whose look has changed since this was cleared. @type {Set<string>} */
  touched = new Set();

  /** @param {Entry[]} entries @param {(edit: Edit) => void} save */
  constructor(entries, save) {
    this.save = save;
    for (const { id, value } of entries) this.set(id, value);
  }

  /** @param {string} id @returns {Mark} */
  get(id) {
    return { span: this.spans.get(id), relation: this.relations.get(id) };
  }

  /** Changes a mark without saving it. @param {string} id @param {Mark} mark */
  set(id, { span, relation }) {
    for (const link of [this.relations.get(id), relation]) if (link) this.touched.add(link.from);
    for (const [, link] of this.spans.has(id) && !span ? this.relationsOf(id) : []) this.touched.add(link.from);
    if (span || this.spans.has(id)) this.touched.add(id);
    this.spans.delete(id);
    this.relations.delete(id);
    if (span && span.status !== "rejected") this.spans.set(id, span);
    if (relation && relation.status !== "rejected") this.relations.set(id, relation);
  }

  /** @param {Edit} edit @returns {Edit} its inverse */
  #apply(edit) {
    /** @type {Edit} */
    const inverse = edit.map(([id]) => [id, this.get(id)]);
    for (const [id, mark] of edit) this.set(id, mark);
    this.save(edit);
    return inverse;
  }

  /** @param {Edit} edit */
  edit(edit, joinLast = false) {
    if (edit.length === 0) return;
    const inverse = this.#apply([...new Map(edit)]);
    if (!joinLast) this.done.push(inverse);
    this.undone = [];
  }

  /**
   * Undoes or redoes the last edit, and returns a span that it concerned.
   * @param {Edit[]} from @param {Edit[]} to
   */
  step(from, to) {
    const edit = from.pop();
    if (edit) to.push(this.#apply(edit));
    return edit?.map(([id]) => id).find((id) => this.spans.has(id));
  }

  /** Forgets the undo steps that would overwrite a change from elsewhere. @param {string} id */
  forget(id) {
    const safe = (/** @type {Edit} */ edit) => edit.every(([edited]) => edited !== id);
    this.done = this.done.filter(safe);
    this.undone = this.undone.filter(safe);
  }

  /** The relations that have both their ends. */
  standing() {
    return [...this.relations].filter(([, { from, to }]) => this.spans.has(from) && this.spans.has(to));
  }

  /** @param {string} id */
  relationsOf(id) {
    return this.standing().filter(([, { from, to }]) => from === id || to === id);
  }

  /** The ids of the spans in reading order. */
  inOrder() {
    return [...this.spans].sort(([first, a], [second, b]) => a.start - b.start || b.end - a.end || (first < second ? -1 : 1)).map(([id]) => id);
  }

  /** The spans that wait for a decision, on themselves or on a relation that starts at them. */
  waiting() {
    const ids = new Set(this.standing().filter(([, link]) => isOpen(link) && !isOpen(this.spans.get(link.to))).map(([, link]) => link.from));
    for (const [id, span] of this.spans) if (isOpen(span)) ids.add(id);
    return ids;
  }

  /** The edit that accepts every suggestion. @returns {Edit} */
  acceptingAll() {
    /** @type {Edit} */
    const edit = [];
    for (const [id, span] of this.spans) if (isOpen(span)) edit.push([id, { span: decided(span) }]);
    for (const [id, relation] of this.standing()) if (isOpen(relation)) edit.push([id, { relation: decided(relation) }]);
    return edit;
  }
}
