// What an annotator can do. Keys and buttons both come here, and the caller redraws afterwards.

import { count } from "./dom.js";
import { decided, gist, isOpen, newId, rangeOf } from "./marks.js";
import { partsOf } from "./text.js";

/** @import {Edit, Marks} from "./marks.js" */
/** @import {NoteView} from "./view.js" */
/** @import {Part, Schema, Span, Work} from "./types.js" */

export class Commands {
  /** The id of the chosen span. */
  active = "";
  /** The span from which a relation is being drawn. */
  linking = "";
  /** What the last command has to say. */
  hint = "";
  /** Where the keyboard goes on from. @type {Part} */
  place = [0, 0];

  /** @param {Work} work @param {Schema} schema @param {Marks} marks @param {NoteView} view */
  constructor(work, schema, marks, view) {
    this.work = work;
    this.schema = schema;
    this.marks = marks;
    this.view = view;
  }

  get span() {
    return this.marks.spans.get(this.active);
  }

  /** @param {string | undefined} id */
  choose(id) {
    this.active = id ?? "";
    if (this.span) this.place = [this.span.start, this.span.end];
    getSelection()?.removeAllRanges();
  }

  /** @param {number} direction @param {Set<string>} [among] */
  move(direction, among) {
    const order = this.marks.inOrder();
    const [from] = this.view.selection() ?? this.place;
    let at = this.view.selection() ? -1 : order.indexOf(this.active);
    if (at < 0) {
      const next = order.findIndex((id) => (this.marks.spans.get(id)?.start ?? 0) >= from);
      at = (next < 0 ? order.length : next) - (direction > 0 ? 1 : 0);
    }
    for (let steps = 1; steps <= order.length; steps++) {
      const id = order[(at + direction * steps + order.length) % order.length];
      if (!among || among.has(id)) return this.choose(id);
    }
    if (among) this.hint = this.work.kind === "gold" ? "All is settled." : "No suggestions are left. Look for what they missed, then finish.";
  }

  nextSuggestion(direction = 1) {
    this.move(direction, this.marks.waiting());
  }

  /**
   * Changes the chosen span, which also decides it.
   * @param {Partial<Span>} change
   */
  change(change, joinLast = false) {
    if (!this.span) return;
    /** @type {Edit} */
    const edit = [[this.active, { span: { ...decided(this.span), ...change } }]];
    for (const [id, relation] of isOpen(this.span) ? this.marks.relationsOf(this.active) : []) {
      // A suggested link is accepted with the second of its ends, unless somebody marked both and left it out.
      const other = this.marks.spans.get(relation.from === this.active ? relation.to : relation.from);
      const disputed = this.span.ext?.supporters?.some((name) => other?.ext?.supporters?.includes(name) && !relation.ext?.supporters?.includes(name));
      if (isOpen(relation) && !isOpen(other) && !disputed) edit.push([id, { relation: decided(relation) }]);
    }
    this.marks.edit(edit, joinLast);
  }

  /** @param {Span} span */
  #add(span) {
    const twin = [...this.marks.spans].find(([, other]) => other.start === span.start && gist(other) === gist(span));
    const id = twin?.[0] ?? newId();
    if (!twin) this.marks.edit([[id, { span }]]);
    this.choose(id);
    if (isOpen(this.span)) this.change({});
  }

  /** @param {string} label @param {boolean} another adds a second label to the chosen span's text */
  label(label, another) {
    const selected = this.view.selection();
    const twin = this.span && [...this.marks.spans].find(([, other]) => this.span && gist(other) === gist({ ...this.span, label }));
    if (selected) this.#add({ label, ...rangeOf([selected]) });
    else if (this.span && (another || twin)) this.#add({ label, ...rangeOf(partsOf(this.span)) });
    else if (this.span) this.change({ label });
    else this.hint = "Select some text first.";
  }

  #openLinks() {
    return isOpen(this.span) ? [] : this.marks.relationsOf(this.active).filter(([, link]) => link.from === this.active && isOpen(link) && !isOpen(this.marks.spans.get(link.to)));
  }

  accept() {
    if (this.linking) return this.link();
    if (!this.span) return this.nextSuggestion();
    const [link] = this.#openLinks();
    if (link) this.marks.edit([[link[0], { relation: decided(link[1]) }]]);
    else if (isOpen(this.span)) this.change({});
    if (this.#openLinks().length === 0) this.nextSuggestion();
  }

  remove() {
    const wasOpen = isOpen(this.span);
    const [link] = this.#openLinks();
    if (link) this.marks.edit([[link[0], {}]]);
    else if (this.span) this.marks.edit([this.active, ...this.marks.relationsOf(this.active).map(([id]) => id)].map((id) => [id, {}]));
    if ((wasOpen || link) && this.#openLinks().length === 0) this.nextSuggestion();
  }

  /** @param {boolean} keep whether the span keeps the text that it has */
  takeSelection(keep) {
    const selected = this.view.selection();
    if (!this.span || !selected) return void (this.hint = "Choose a mark, then select some text.");
    this.change(rangeOf(keep ? [...partsOf(this.span), selected] : [selected]));
    this.choose(this.active);
  }

  /** @param {0 | 1} edge @param {number} direction @param {boolean} byCharacter */
  resize(edge, direction, byCharacter) {
    if (!this.span) return;
    const parts = partsOf(this.span);
    const at = edge === 0 ? 0 : parts.length - 1;
    const part = this.view.note.stretch(parts[at], edge, direction, byCharacter);
    if (part) this.change(rangeOf(parts.with(at, part)));
    else if (parts.length > 1) this.change(rangeOf(parts.toSpliced(at, 1)));
  }

  markOthers() {
    if (!this.span || this.span.fragments) return void (this.hint = "Choose a mark that is in one piece.");
    const { label, concept, note, start, end } = this.span;
    const labelled = [...this.marks.spans].filter(([, span]) => span.label === label);
    /** @type {Edit} */
    const edit = [];
    // Attributes such as negation belong to one occurrence, so they are not copied.
    for (const [from, to] of this.view.note.occurrences([start, end])) {
      const [id, there] = labelled.find(([, span]) => span.start <= from && span.end >= to) ?? [];
      if (!there) edit.push([newId(), { span: { label, concept, note, start: from, end: to } }]);
      else if (id && isOpen(there) && there.start === from && there.end === to) edit.push([id, { span: decided(there) }]);
    }
    this.marks.edit(edit);
    this.hint = `Marked ${count(edit.filter(([id]) => id !== this.active).length, "other occurrence")}.`;
  }

  startLink() {
    if (!this.span || !this.schema.relations?.length) return void (this.hint = "Choose the mark that the link starts from.");
    this.linking = this.active;
  }

  link() {
    const from = this.linking;
    this.linking = "";
    if (!this.span || from === this.active || !this.marks.spans.has(from)) return;
    const label = this.schema.relations?.[0] ?? "";
    const twin = this.marks.relationsOf(from).find(([, link]) => link.from === from && link.to === this.active && link.label === label);
    this.marks.edit([[twin?.[0] ?? newId(), { relation: { label, from, to: this.active } }]]);
    this.choose(from);
  }

  undo() {
    this.choose(this.marks.step(this.marks.done, this.marks.undone));
  }

  redo() {
    this.choose(this.marks.step(this.marks.undone, this.marks.done));
  }
}
