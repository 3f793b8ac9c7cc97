// Gets edits to the server. Each is written to the browser's storage before it is sent, and stays
// there until the server has acknowledged it, so it outlives a lost connection or a closed tab.

import { Refusal, ask, byId, call, count, element, user } from "./dom.js";

/** @template V @typedef {{id: string, version: number, value: V}} Change */
/**
 * Changes that are sent together. Once sent, a batch never changes: the server recognises a repeat.
 * @template V
 * @typedef {{tab: string, sealed: boolean, changes: Change<V>[]}} Batch
 */

const prefix = `casebook ${user} `;
const tab = Math.random().toString(36).slice(2);

/** @param {string} start */
const storedKeys = (start) => Object.keys(localStorage).filter((key) => key.startsWith(start));

/** The pages on which this person has edits that the server has not acknowledged. */
export const unsavedPages = () => [...new Set(storedKeys(prefix).map((key) => key.split(" ")[2]))];

/**
 * @template V what a change holds
 * @template {{id: string, version: number}} E what the server holds
 */
export class Outbox {
  /** @type {Batch<V>[]} */
  #batches = [];
  /** @type {Map<string, E>} */
  #stored = new Map();
  /** @type {Promise<void> | undefined} */
  #sending;
  #wake = () => {};
  #trouble = "";
  #kept = true;
  #key = `${prefix}${location.pathname} ${tab}`;

  /**
   * @param {object} options
   * @param {string} options.url
   * @param {number} options.version of the whole layer or record
   * @param {E[]} options.entries
   * @param {(id: string, entry: E | undefined) => void} options.show is told the server's state of what has no unsent change
   * @param {(saved: any) => void} [options.saved] is given each of the server's replies to a save
   * @param {(id: string, mine: V, theirs: E | undefined) => string} options.compare words a conflict
   */
  constructor(options) {
    this.options = options;
    this.version = options.version;
    for (const entry of options.entries) this.#stored.set(entry.id, entry);
    addEventListener("online", () => this.#wake());
    addEventListener("focus", () => (this.#sending ? this.#wake() : this.sync()));
    addEventListener("beforeunload", (event) => void (this.#batches.length > 0 && event.preventDefault()));
    this.#report();
  }

  /** Takes over what earlier tabs left unsaved on this page, and returns it to be shown. */
  recover() {
    const keys = storedKeys(`${prefix}${location.pathname} `);
    for (const key of keys) {
      for (const batch of JSON.parse(localStorage.getItem(key) ?? "[]")) this.#batches.push({ ...batch, sealed: true });
    }
    this.#keep();
    if (this.#kept) keys.forEach((key) => localStorage.removeItem(key));
    if (this.#batches.length > 0) this.sync();
    return this.#batches.flatMap((batch) => batch.changes);
  }

  /** @param {[string, V][]} values by id */
  put(values) {
    let batch = this.#batches.at(-1);
    if (!batch || batch.sealed) this.#batches.push((batch = { tab, sealed: false, changes: [] }));
    const ids = new Set(values.map(([id]) => id));
    batch.changes = batch.changes.filter((change) => !ids.has(change.id));
    for (const [id, value] of values) batch.changes.push({ id, value, version: this.#stored.get(id)?.version ?? 0 });
    // A change that follows one left by another tab builds on that one.
    for (const earlier of this.#batches) {
      if (earlier.changes.some((change) => ids.has(change.id))) earlier.tab = tab;
    }
    this.#keep();
    this.sync();
  }

  /** Sends all that waits and fetches what others changed. It resolves only when everything is saved. */
  sync() {
    this.#sending ??= this.#sendAll();
    return this.#sending;
  }

  async #sendAll() {
    await undefined; // so that all edits of one action go together
    let pause = 250;
    do {
      const batch = this.#batches[0];
      if (batch) batch.sealed = true;
      try {
        await this.#send(batch);
        this.#trouble = "";
      } catch (error) {
        if (!batch) continue; // an edit may have come while this was only asking for news
        this.#trouble = error instanceof Refusal && error.status < 500 ? error.message : "No connection. They are sent when it returns.";
        this.#report();
        await new Promise((resolve) => setTimeout((this.#wake = () => resolve(0)), (pause = Math.min(pause * 2, 4000))));
      }
      this.#keep();
    } while (this.#batches.length > 0);
    this.#sending = undefined;
  }

  /** @param {Batch<V> | undefined} batch */
  async #send(batch) {
    try {
      const saved = await call("PATCH", this.options.url, { since: this.version, changes: batch?.changes ?? [] }, AbortSignal.timeout(15_000));
      if (batch) this.#acknowledge(batch, saved.entries);
      this.#learn(saved);
      this.options.saved?.(saved);
    } catch (error) {
      if (!batch || !(error instanceof Refusal)) throw error;
      if (error.body?.conflicts) return this.#resolve(batch, error.body);
      if (![400, 403, 404, 413, 422].includes(error.status)) throw error;
      const question = element("p", {}, `This could not be saved. ${error.message}`);
      if ((await ask([question], "Keep trying", "Discard the edit")) === 0) throw error;
      this.#drop(batch.changes.map((change) => change.id).filter((id) => !error.body?.change || id === error.body.change));
    }
  }

  /** @param {Batch<V>} batch @param {E[]} entries */
  #acknowledge(batch, entries) {
    this.#batches.shift();
    const sent = new Set(batch.changes.map((change) => change.id));
    const versions = new Map(entries.map((entry) => [entry.id, entry.version]));
    for (const later of this.#batches.filter((other) => other.tab === batch.tab)) {
      for (const change of later.changes) {
        if (sent.has(change.id)) change.version = versions.get(change.id) ?? change.version;
      }
    }
    for (const id of sent) {
      if (!versions.has(id) && !this.#waiting().has(id)) this.options.show(id, this.#stored.get(id));
    }
  }

  /** @param {{version: number, entries: E[]}} saved */
  #learn(saved) {
    const waiting = this.#waiting();
    this.version = saved.version;
    for (const entry of saved.entries) {
      // The person has not seen this one, so their further edits must not count as built on it.
      if (waiting.has(entry.id) && waiting.get(entry.id)?.version !== entry.version) continue;
      this.#stored.set(entry.id, entry);
      if (!waiting.has(entry.id)) this.options.show(entry.id, entry);
    }
  }

  /** @param {Batch<V>} batch @param {{entries: E[], conflicts: string[]}} refused */
  async #resolve(batch, { entries, conflicts }) {
    this.#trouble = "Changed elsewhere.";
    this.#report();
    const theirs = new Map(entries.map((entry) => [entry.id, entry]));
    const lines = batch.changes.filter((change) => conflicts.includes(change.id)).slice(0, 8)
      .map((change) => element("li", {}, this.options.compare(change.id, change.value, theirs.get(change.id))));
    const question = [element("h2", {}, "This was also changed elsewhere"), element("p", {}, "Another tab or person saved first."), element("ul", {}, ...lines)];
    const answer = await ask(question, "Decide later", "Use the other version", "Keep mine");
    if (answer === 0) throw new Refusal(409, { detail: "changed elsewhere; you will be asked again" });
    for (const id of conflicts) {
      const entry = theirs.get(id);
      if (entry) this.#stored.set(id, entry);
    }
    if (answer === 1) return this.#drop(conflicts);
    for (const change of this.#batches.flatMap((each) => each.changes)) {
      if (conflicts.includes(change.id)) change.version = theirs.get(change.id)?.version ?? 0;
    }
  }

  /** @param {string[]} ids */
  #drop(ids) {
    for (const batch of this.#batches) batch.changes = batch.changes.filter((change) => !ids.includes(change.id));
    this.#batches = this.#batches.filter((batch) => batch.changes.length > 0);
    for (const id of ids) this.options.show(id, this.#stored.get(id));
  }

  #waiting() {
    return new Map(this.#batches.flatMap((batch) => batch.changes).map((change) => [change.id, change]));
  }

  #keep() {
    try {
      if (this.#batches.length > 0) localStorage.setItem(this.#key, JSON.stringify(this.#batches));
      else localStorage.removeItem(this.#key);
      this.#kept = true;
    } catch {
      this.#kept = false;
    }
    this.#report();
  }

  #report() {
    const status = byId("saving");
    const waiting = this.#waiting().size;
    status.dataset.state = waiting === 0 ? "saved" : this.#trouble ? "unsaved" : "saving";
    status.textContent = waiting === 0 ? "✓ Saved"
      : this.#trouble ? `${count(waiting, "unsaved edit")}. ${this.#trouble}${this.#kept ? "" : " Keep this tab open."}` : "Saving…";
  }
}
