// Draws a note with its marks. The text is cut into blocks, and an edit redraws only those that it touches.
// Tags are drawn by CSS and hold no text, so a position in a block is a position in the note.

import { firstIndex } from "./text.js";

/** @import {Part} from "./types.js" */
/** @import {NoteText} from "./text.js" */

/** @typedef {{parts: Part[], tag?: string, title?: string, colour?: number, open?: boolean}} Look An open mark is not decided yet. */
/** @typedef {Look & {id: string}} Painted Its parts are in UTF-16 units. */
/** @typedef {{start: number, end: number, element: HTMLElement, marks: Set<Painted>}} Block */

const longestBlock = 700;
/** About a screenful of characters. So many are drawn with their marks at once, and the rest in the moments after. */
const screenful = 2500;

/**
 * The text's lines, with long ones cut after a sentence or else a word.
 * @param {string} text
 * @returns {Generator<Part>}
 */
function* blocksOf(text) {
  for (const { index, 1: line } of text.matchAll(/([^\r\n]*)(?:\r\n|\r|\n|$)/g)) {
    let start = index;
    for (const end = index + line.length; end - start > longestBlock;) {
      const window = text.slice(start, start + longestBlock);
      const sentence = window.lastIndexOf(". ");
      const cut = sentence > 0 ? sentence + 2 : window.lastIndexOf(" ") + 1 || longestBlock - Number(/[\uD800-\uDBFF]$/.test(window));
      yield [start, (start += cut)];
    }
    yield [start, index + line.length];
  }
}

export class NoteView {
  /** @type {Block[]} */
  #blocks = [];
  /** @type {Map<string, Painted>} */
  #marks = new Map();
  /** @type {WeakMap<Element, string[]>} */
  #idsAt = new WeakMap();
  /** @type {Set<Block>} */
  #stale = new Set();
  /** The blocks that are still plain text. @type {Set<Block>} */
  #plain = new Set();
  /** @type {Map<string, string>} */
  #emphasis = new Map();

  /** @param {HTMLElement} container @param {NoteText} note */
  constructor(container, note) {
    this.container = container;
    this.note = note;
    for (const [start, end] of blocksOf(note.text)) {
      const block = { start, end, element: document.createElement("div"), marks: new Set() };
      block.element.textContent = note.text.slice(start, end);
      if (end - start > 100) block.element.style.containIntrinsicHeight = `auto ${Math.ceil((end - start) / 70)}lh`;
      this.#blocks.push(block);
      if (start > screenful) this.#plain.add(block);
      container.append(block.element);
    }
    container.dir = "auto";
    requestAnimationFrame(() => setTimeout(() => this.#drawRest(), 50));
  }

  #drawRest() {
    const [next] = this.#plain;
    if (!next) return;
    this.#drawAround(next.start);
    setTimeout(() => this.#drawRest(), 10);
  }

  /** @param {number} unit */
  #drawAround(unit) {
    for (const block of this.#blocks.slice(this.#blockAt(unit - screenful), this.#blockAt(unit + screenful) + 1)) {
      if (this.#plain.delete(block) && block.marks.size > 0) this.#stale.add(block);
    }
    this.draw();
  }

  /** @param {number} unit */
  #blockAt(unit) {
    return Math.max(0, firstIndex(this.#blocks, (block) => block.start > unit) - 1);
  }

  /** @param {Painted | undefined} mark */
  #blocksUnder(mark) {
    return mark?.parts.flatMap(([start, end]) => this.#blocks.slice(this.#blockAt(start), this.#blockAt(end - 1) + 1)) ?? [];
  }

  /**
   * Sets or removes a mark. Call draw afterwards.
   * @param {string} id @param {Look} [look]
   */
  set(id, look) {
    const before = this.#marks.get(id);
    /** @type {Painted | undefined} */
    const after = look && { ...look, id, parts: look.parts.map(([start, end]) => [this.note.toUnits(start), this.note.toUnits(end)]) };
    if (before && JSON.stringify(before) === JSON.stringify(after)) return;
    for (const block of this.#blocksUnder(before)) this.#stale.add(block), before && block.marks.delete(before);
    for (const block of this.#blocksUnder(after)) this.#stale.add(block), after && block.marks.add(after);
    if (after) this.#marks.set(id, after);
    else this.#marks.delete(id);
  }

  /** @param {Map<string, string>} emphasis a class, "active" or "linked", for some marks */
  emphasise(emphasis) {
    const ids = new Set([...this.#emphasis.keys(), ...emphasis.keys()]);
    this.#emphasis = emphasis;
    this.draw();
    for (const block of new Set([...ids].flatMap((id) => this.#blocksUnder(this.#marks.get(id))))) {
      for (const piece of block.element.children) this.#emphasise(piece);
    }
  }

  /** @param {Element} piece */
  #emphasise(piece) {
    for (const name of ["active", "linked"]) piece.classList.toggle(name, this.idsAt(piece).some((id) => this.#emphasis.get(id) === name));
  }

  draw() {
    const blocks = [...this.#stale].filter((block) => !this.#plain.has(block));
    const { anchorNode, focusNode } = getSelection() ?? {};
    const selected = blocks.some(({ element }) => element.contains(anchorNode ?? null) || element.contains(focusNode ?? null)) && this.selection();
    for (const block of blocks) block.element.replaceChildren(...this.#pieces(block));
    this.#stale.clear();
    if (selected) this.select(selected, false);
  }

  /** @param {Block} block @returns {Generator<Node | string>} */
  *#pieces({ start, end, marks }) {
    /** @type {{from: number, to: number, mark: Painted, place: number}[]} */
    const runs = [];
    for (const mark of marks) {
      mark.parts.forEach(([from, to], place) => {
        // The line break is in no block, so a part that ends in it ends with the line.
        const last = this.#blocks[this.#blockAt(to - 1)].start === start;
        runs.push({ from: Math.max(from, start), to: last ? Math.min(to, end) : to, mark, place });
      });
    }
    runs.sort((a, b) => a.to - a.from - (b.to - b.from) || (a.mark.id < b.mark.id ? -1 : 1));
    const cuts = [...new Set([start, end, ...runs.flatMap((run) => [run.from, run.to])])].filter((cut) => cut >= start && cut <= end).sort((a, b) => a - b);
    for (let i = 1; i < cuts.length; i++) {
      const over = runs.filter((run) => run.from <= cuts[i - 1] && run.to >= cuts[i]);
      const text = this.note.text.slice(cuts[i - 1], cuts[i]);
      if (over.length === 0) {
        yield text;
        continue;
      }
      const shown = over.find((run) => !run.mark.open) ?? over[0];
      const piece = this.#piece(over.length > 1 ? "mark deep" : "mark", shown.mark, over.map((run) => run.mark.id));
      piece.textContent = text;
      yield piece;
      for (const { mark, to, place } of over) {
        if (to !== cuts[i] || !mark.tag) continue;
        const tag = this.#piece("tag", mark, [mark.id]);
        tag.dataset.tag = mark.parts.length > 1 ? `${mark.tag} ${place + 1}/${mark.parts.length}` : mark.tag;
        tag.title = mark.title ?? "";
        yield tag;
      }
    }
  }

  /** @param {string} kind @param {Painted} mark @param {string[]} ids */
  #piece(kind, mark, ids) {
    const piece = document.createElement("span");
    piece.className = `${kind} c${(mark.colour ?? 0) % 15}${mark.open ? " open" : ""}`;
    this.#idsAt.set(piece, ids);
    if (this.#emphasis.size > 0) this.#emphasise(piece);
    return piece;
  }

  /**
   * The marks under a click, the shortest first.
   * @param {EventTarget | null} target
   */
  idsAt(target) {
    return (target instanceof Element && this.#idsAt.get(target)) || [];
  }

  /** @param {Node} node @param {number} offset */
  #unitAt(node, offset) {
    const block = this.#blocks[firstIndex(this.#blocks, (each) => {
      const rest = document.createRange();
      rest.selectNodeContents(each.element);
      return rest.comparePoint(node, offset) <= 0;
    })];
    if (!block) return this.note.text.length;
    const before = document.createRange();
    before.setStart(block.element, 0);
    before.setEnd(node, offset);
    return block.start + before.toString().length;
  }

  /** The selected text of this note. */
  selection() {
    const selection = getSelection();
    const range = selection?.rangeCount ? selection.getRangeAt(0) : undefined;
    if (!range || range.collapsed || !range.intersectsNode(this.container)) return undefined;
    return this.note.tidy(this.#unitAt(range.startContainer, range.startOffset), this.#unitAt(range.endContainer, range.endOffset));
  }

  /** @param {number} unit @returns {[Node, number]} */
  #pointAt(unit) {
    const block = this.#blocks[this.#blockAt(unit)];
    let left = unit - block.start;
    for (const walker = document.createTreeWalker(block.element, NodeFilter.SHOW_TEXT); walker.nextNode();) {
      const { length } = /** @type {Text} */ (walker.currentNode);
      if (left <= length) return [walker.currentNode, left];
      left -= length;
    }
    return [block.element, block.element.childNodes.length];
  }

  /** @param {Part} range */
  select([start, end], reveal = true) {
    getSelection()?.setBaseAndExtent(...this.#pointAt(this.note.toUnits(start)), ...this.#pointAt(this.note.toUnits(end)));
    if (reveal) this.reveal(end - 1, "nearest");
  }

  /** @param {number} point @param {ScrollLogicalPosition} block */
  reveal(point, block) {
    this.#drawAround(this.note.toUnits(point));
    const [node] = this.#pointAt(this.note.toUnits(point + 1));
    (node instanceof Element ? node : node.parentElement)?.scrollIntoView({ block });
  }

  /**
   * Moves or stretches the selection as an arrow key says.
   * @param {KeyboardEvent} event @param {Part} from where to start if nothing is selected
   */
  moveSelection(event, from) {
    const { words } = this.note;
    const selected = this.selection();
    const [start, end] = selected ?? from;
    const direction = event.key === "ArrowRight" || event.key === "ArrowDown" ? 1 : -1;
    let range = direction > 0 ? words[firstIndex(words, (word) => word[0] >= end)] : words[firstIndex(words, (word) => word[1] > start) - 1];
    if (event.key === "ArrowUp" || event.key === "ArrowDown") {
      let line = this.#blockAt(this.note.toUnits(start)) + direction;
      while (this.#blocks[line] && !this.note.tidy(this.#blocks[line].start, this.#blocks[line].end)) line += direction;
      const first = this.#blocks[line] ? this.note.toPoints(this.#blocks[line].start) : Infinity;
      range = words[firstIndex(words, (word) => word[0] >= first)];
    } else if (selected && event.shiftKey) {
      range = this.note.stretch(selected, event.ctrlKey || event.metaKey ? 0 : 1, direction, event.altKey)
        ?? this.note.stretch(selected, 0, direction, event.altKey) ?? selected;
    }
    if (range) this.select(range);
  }
}
