// What the API sends. Offsets are code points.

/** @typedef {[number, number]} Part */

/**
 * @typedef {object} Span
 * @property {string} [id]
 * @property {string} label
 * @property {number} start
 * @property {number} end
 * @property {Part[]} [fragments]
 * @property {Record<string, string>} [attrs]
 * @property {string} [concept]
 * @property {number} [confidence]
 * @property {string} [note]
 * @property {string} [by]
 * @property {string} [status]
 * @property {{supporters?: string[]}} [ext]
 */

/** @typedef {{label: string, from: string, to: string, status?: string, ext?: {supporters?: string[]}}} Relation */
/** @typedef {{span?: Span, relation?: Relation}} Mark With neither, it was removed. */
/** @typedef {{id: string, version: number, value: Mark}} Entry */
/** @typedef {{name: string, key: string, short: string, meaning: string}} Label */
/** @typedef {{labels: Label[], relations: string[] | null, attributes: {name: string, values: string[]}[] | null}} Schema */

/**
 * @typedef {object} Work
 * @property {"annotation" | "gold" | "identifiers"} kind
 * @property {number} version
 * @property {string} text
 * @property {string} [lang]
 * @property {boolean} writable
 * @property {Entry[]} entries
 * @property {{annotator: string, spans: Span[] | null}[]} [annotators]
 */

/** @typedef {{doc: string, start: number, end: number}} Evidence */
/** @typedef {{values: string[] | null, confidence?: number, conflict?: boolean, evidence?: Evidence[], attrs?: Record<string, string>, by?: string, status?: string}} Answer */

/**
 * @typedef {object} Cell
 * @property {string} id
 * @property {number} version
 * @property {Answer} [machine]
 * @property {{reason: string, evidence?: Evidence[]}} [withheld]
 * @property {{answer: Answer, why?: string, bulk?: boolean}} [decision]
 * @property {boolean} [reopened]
 */

/** @typedef {Record<string, "closed" | "opened" | undefined>} Branches */
/** @typedef {{action: "accept" | "correct" | "undo", values?: string[], evidence?: Evidence[], why?: string}} Verdict */
/** @typedef {{id: string, label: string, type: string, section?: string, note?: string, unit?: string, repeats?: boolean, pick?: string, options?: {code: string, label: string}[]}} Item */

/**
 * @typedef {object} Review
 * @property {number} form
 * @property {number} [check]
 * @property {number} version
 * @property {boolean} writable
 * @property {Record<string, Cell>} cells
 * @property {Branches} branches
 * @property {{items: Item[]}} definition
 * @property {{id: string, text: string, lang?: string, date?: string}[]} sources
 */

export {};
