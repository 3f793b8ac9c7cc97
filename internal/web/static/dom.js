// Small helpers. Text only ever enters the page as text nodes.

/** Whom this page was made for, and in which project. */
export const user = document.body.dataset.user ?? "";

/** @typedef {Node | string | false | undefined} Child */

/**
 * Makes an element.
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} name
 * @param {Partial<HTMLElementTagNameMap[K]>} [properties]
 * @param {...Child} children
 */
export function element(name, properties, ...children) {
  const made = Object.assign(document.createElement(name), properties);
  made.append(...children.filter((child) => child !== false && child !== undefined));
  return /** @type {HTMLElementTagNameMap[K]} */ (made);
}

/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/**
 * A button that leaves the selected text selected.
 * @param {string} text
 * @param {() => void} act
 * @param {string} [key]
 */
export function button(text, act, key) {
  return element("button", { type: "button", onclick: () => act(), onmousedown: (event) => event.preventDefault() },
    text, !!key && " ", !!key && element("kbd", {}, key));
}

/**
 * @param {[string, string][]} choices values with their texts
 * @param {string} chosen
 * @param {(value: string) => void} change
 */
export function menu(choices, chosen, change) {
  const all = choices.some(([value]) => value === chosen) ? choices : [...choices, [chosen, chosen]];
  const select = element("select", { onchange: () => change(select.value) },
    ...all.map(([value, text]) => element("option", { value, selected: value === chosen }, text)));
  return select;
}

/** @param {EventTarget | null} target */
export const isField = (target) => target instanceof Element && target.matches("input, select, textarea");

/** @param {string} message */
export const sentence = (message) => message.charAt(0).toUpperCase() + message.slice(1).replace(/\.?$/, ".");

/** @param {number} n @param {string} thing */
export const count = (n, thing) => `${n} ${thing}${n === 1 ? "" : "s"}`;

/**
 * Shows a message at the top of the page.
 * @param {boolean} isProblem
 * @param {...Child} content
 */
export function notify(isProblem, ...content) {
  byId("notices").append(element("div", { className: isProblem ? "notice problem" : "notice" }, ...content));
}

/** @param {unknown} error */
export function complain(error) {
  byId("notices").replaceChildren();
  notify(true, explain(error));
}

/** @param {unknown} error */
export function explain(error) {
  return error instanceof Refusal ? error.message : "The server cannot be reached. Check the connection and try again.";
}

/**
 * Asks a question that must be answered.
 * @param {Child[]} question
 * @param {...string} answers the first is the safe one, and has the focus
 * @returns {Promise<number>} which was given
 */
export function ask(question, ...answers) {
  return new Promise((resolve) => {
    const buttons = answers.map((answer, i) => element("button", { value: String(i) }, answer));
    const dialog = element("dialog", { className: "question" }, ...question, element("form", { method: "dialog", className: "row" }, ...buttons));
    const opened = performance.now();
    // Somebody who is working fast must not answer it with a key that was meant for the note.
    dialog.onkeydown = (event) => void (performance.now() - opened < 600 && event.preventDefault());
    dialog.onclose = () => {
      dialog.remove();
      resolve(Number(dialog.returnValue));
    };
    document.body.append(dialog);
    dialog.showModal();
  });
}

/** An answer from the server other than success. */
export class Refusal extends Error {
  /** @param {number} status @param {any} body */
  constructor(status, body) {
    super(status === 401 ? "You are signed out. Sign in again in another tab, then come back." : sentence(body?.detail ?? `the server answered ${status}`));
    this.status = status;
    this.body = body;
  }
}

/**
 * @param {string} method
 * @param {string} url
 * @param {FormData | URLSearchParams | object} [body] an object is sent as JSON
 * @param {AbortSignal} [signal]
 * @returns {Promise<any>}
 */
export async function call(method, url, body, signal) {
  const isForm = body instanceof FormData || body instanceof URLSearchParams;
  const headers = new Headers({ Accept: "application/json", "Casebook-User": encodeURIComponent(user) });
  if (body && !isForm) headers.set("Content-Type", "application/json");
  const response = await fetch(url, { method, headers, signal, body: isForm ? body : JSON.stringify(body) });
  if (!response.ok) throw new Refusal(response.status, await response.json().catch(() => undefined));
  return response.json();
}
