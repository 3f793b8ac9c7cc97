// A note's text. JavaScript counts UTF-16 units; everything outside this file and view.js counts code points.

/** @import {Part} from "./types.js" */

const wordPattern = /\p{L}[\p{L}\p{M}]*|\p{N}+(?:[.,]\p{N}+)*|\S/gu;
const graphemes = new Intl.Segmenter();

/**
 * The first index whose element passes a test that all later ones pass too.
 * @template T @param {ArrayLike<T>} sorted @param {(element: T) => boolean} test
 */
export function firstIndex(sorted, test) {
  let low = 0;
  for (let high = sorted.length; low < high;) {
    const middle = (low + high) >> 1;
    if (test(sorted[middle])) high = middle;
    else low = middle + 1;
  }
  return low;
}

/** @param {{start: number, end: number, fragments?: Part[]}} span @returns {Part[]} */
export const partsOf = (span) => span.fragments ?? [[span.start, span.end]];

export class NoteText {
  /** The code point of each character that takes two units. @type {number[]} */
  #wide = [];
  /** @type {number[]} */
  #wideUnits = [];
  /** @type {Part[] | undefined} */
  #words;

  /** @param {string} text */
  constructor(text) {
    this.text = text;
    for (const { index } of text.matchAll(/[\u{10000}-\u{10FFFF}]/gu)) {
      this.#wide.push(index - this.#wide.length);
      this.#wideUnits.push(index);
    }
    this.length = text.length - this.#wide.length;
  }

  /** @param {number} point */
  toUnits(point) {
    return point + firstIndex(this.#wide, (wide) => wide >= point);
  }

  /** @param {number} unit */
  toPoints(unit) {
    return unit - firstIndex(this.#wideUnits, (wide) => wide >= unit);
  }

  /** @param {{start: number, end: number, fragments?: Part[]}} span */
  quote(span) {
    return partsOf(span).map(([start, end]) => this.text.slice(this.toUnits(start), this.toUnits(end))).join(" … ");
  }

  /**
   * The visible character around a unit: a letter with its accents, or a whole emoji.
   * @param {number} unit
   * @returns {Part} in units
   */
  #character(unit) {
    const from = Math.max(0, unit - 200);
    const found = graphemes.segment(this.text.slice(from, unit + 200)).containing(unit - from);
    return found ? [from + found.index, from + found.index + found.segment.length] : [unit, unit];
  }

  /**
   * Makes a range of units fit to be marked: without white space at its ends, and of whole characters.
   * @param {number} start @param {number} end
   * @returns {Part | undefined}
   */
  tidy(start, end) {
    while (start < end && /\s/.test(this.text[start])) start++;
    while (start < end && /\s/.test(this.text[end - 1])) end--;
    return start < end ? [this.toPoints(this.#character(start)[0]), this.toPoints(this.#character(end - 1)[1])] : undefined;
  }

  /** Words, numbers and other characters, in order. */
  get words() {
    if (!this.#words) {
      this.#words = [];
      let reached = 0;
      for (const { index, 0: word } of this.text.matchAll(wordPattern)) {
        if (index < reached) continue;
        reached = index + word.length;
        // Only a character beyond ASCII can join the one before it.
        if (this.text.charCodeAt(reached) > 127) reached = this.#character(reached - 1)[1];
        this.#words.push([this.toPoints(index), this.toPoints(reached)]);
      }
    }
    return this.#words;
  }

  /**
   * Moves one edge of a range by a word or a character. It is undefined if nothing would be left.
   * @param {Part} range @param {0 | 1} edge @param {number} direction @param {boolean} byCharacter
   * @returns {Part | undefined}
   */
  stretch(range, edge, direction, byCharacter) {
    const units = range.map((point) => this.toUnits(point));
    if (byCharacter) {
      const outward = (edge === 1) === (direction > 0);
      do units[edge] = direction > 0 ? this.#character(units[edge])[1] : this.#character(Math.max(0, units[edge] - 1))[0];
      while (outward && /\s/.test(this.text[units[edge] - edge] ?? "") && units[edge] > 0 && units[edge] < this.text.length);
    } else {
      const after = firstIndex(this.words, (word) => word[edge] >= range[edge] + (direction > 0 ? 1 : 0));
      const word = this.words[direction > 0 ? after : after - 1];
      if (!word) return undefined;
      units[edge] = this.toUnits(word[edge]);
    }
    return this.tidy(units[0], units[1]);
  }

  /**
   * Where the same words stand, whatever their case, spacing and Unicode spelling.
   * @param {Part} range
   * @returns {Part[]}
   */
  occurrences([start, end]) {
    const keys = this.words.map(([from, to]) => this.quote({ start: from, end: to }).normalize().toLowerCase());
    const wanted = new NoteText(this.quote({ start, end }).normalize().toLowerCase());
    const sought = wanted.words.map(([from, to]) => wanted.quote({ start: from, end: to }));
    return keys.flatMap((_, i) => (sought.every((key, j) => keys[i + j] === key) ? [[this.words[i][0], this.words[i + sought.length - 1][1]]] : []));
  }
}
