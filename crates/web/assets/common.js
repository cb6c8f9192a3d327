// What every screen shares: fetching parts of pages, keys, and copying.

const TOAST_MS = 3000;
let toastTimer = 0;

/**
 * An element that the page always has.
 * @param {string} id
 * @returns {HTMLElement}
 */
export function byId(id) {
  const element = document.getElementById(id);
  if (!element) throw new Error(`the page has no #${id}`);
  return element;
}

/**
 * @param {string} selector
 * @param {ParentNode} parent
 * @returns {HTMLElement[]}
 */
export function all(selector, parent = document) {
  return [...parent.querySelectorAll(selector)].filter((element) => element instanceof HTMLElement);
}

/**
 * Gives `null` if there is nothing new, if the request was dropped, or if the server is gone.
 * @param {string} address
 * @param {AbortSignal | null} signal
 * @returns {Promise<Document | null>}
 */
export async function fetchPage(address, signal = null) {
  try {
    const response = await fetch(address, { signal });
    // A server that was started again has another token.
    byId("offline").hidden = response.status !== 403;
    if (response.status === 204 || response.status === 403) return null;
    return new DOMParser().parseFromString(await response.text(), "text/html");
  } catch {
    if (!signal?.aborted) byId("offline").hidden = false;
    return null;
  }
}

/** @param {string} message */
export function toast(message) {
  byId("toast").textContent = message;
  clearTimeout(toastTimer);
  toastTimer = window.setTimeout(() => byId("toast").replaceChildren(), TOAST_MS);
}

/**
 * @param {string} text
 * @param {string} name What to call it.
 */
export function copy(text, name) {
  navigator.clipboard.writeText(text).then(
    () => toast(`Copied ${name}`),
    () => window.prompt("The browser does not allow copying. Copy this yourself:", text),
  );
}

/**
 * Handles a screen's own keys, and those that every screen has.
 * @param {Record<string, () => unknown>} own Each may return false, to leave the key to the browser.
 */
export function handleKeys(own) {
  const dialog = /** @type {HTMLDialogElement} */ (byId("keys"));
  /** @type {Record<string, () => unknown>} */
  const actions = {
    "?": () => dialog.showModal(),
    "/": () => location.assign(`${byId("to-tasks").getAttribute("href")}#search`),
    t: () => byId("to-tasks").click(),
    u: () => byId("to-usage").click(),
    ...own,
  };
  byId("show-keys").addEventListener("click", () => dialog.showModal());
  document.addEventListener("keydown", (event) => {
    const isTyping = document.activeElement?.matches("input[type=search], select");
    if (event.ctrlKey || event.metaKey || event.altKey || isTyping || dialog.open) return;
    const action = actions[event.key];
    if (action && action() !== false) event.preventDefault();
  });
}
