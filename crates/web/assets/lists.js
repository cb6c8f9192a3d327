// The screens of tasks and of usage. The address always says what is shown, so Back and reload keep it.

import { all, byId, fetchPage, handleKeys } from "./common.js";

const TYPING_PAUSE_MS = 60;
const INDEXING_PAUSE_MS = 500;

let request = new AbortController();
let timer = 0;

/** Replaces the results with those of the page's address. */
async function load() {
  clearTimeout(timer);
  request.abort();
  request = new AbortController();
  const { signal } = request;
  const address = new URL(location.href);
  address.searchParams.set("results-only", "1");
  const results = (await fetchPage(address.href, signal))?.getElementById("results");
  if (signal.aborted) return;
  byId("results").ariaBusy = null;
  if (!results) return;
  const focused = byId("results").contains(document.activeElement);
  byId("results").replaceWith(results);
  if (focused) focusRememberedRow();
  loadAgainIfIndexing();
}

function loadAgainIfIndexing() {
  if (document.getElementById("indexing")) timer = window.setTimeout(load, INDEXING_PAUSE_MS);
}

/**
 * @param {string} address
 * @param {number} delay
 */
function show(address, delay) {
  history.replaceState(history.state, "", address);
  byId("results").ariaBusy = "true";
  request.abort();
  clearTimeout(timer);
  timer = window.setTimeout(load, delay);
}

/** @param {number} step */
function move(step) {
  const rows = all("[data-row]");
  const current = rows.findIndex((row) => row.matches(":focus"));
  (rows[current + step] ?? (step < 0 ? document.getElementById("search") : null))?.focus();
}

function focusRememberedRow() {
  const row = all("[data-row]").find((row) => row.getAttribute("href") === history.state?.row);
  row?.focus({ preventScroll: true });
}

/** @param {HTMLFormElement} form */
function handleFilters(form) {
  const search = /** @type {HTMLInputElement} */ (byId("search"));
  const focusSearch = () => {
    search.focus();
    search.select();
  };
  form.addEventListener("input", () => {
    const address = new URL(form.action);
    for (const [name, value] of new FormData(form)) if (value) address.searchParams.set(name, String(value));
    show(address.href, TYPING_PAUSE_MS);
  });
  form.addEventListener("submit", (event) => event.preventDefault());
  form.addEventListener("click", (event) => {
    const link = event.target instanceof Element && event.target.closest("a[data-in-place]");
    if (!(link instanceof HTMLAnchorElement)) return;
    event.preventDefault();
    show(link.href, 0);
  });
  form.addEventListener("focusin", ({ target }) => {
    if (target instanceof HTMLElement && "row" in target.dataset)
      history.replaceState({ row: target.getAttribute("href") }, "");
  });
  search.addEventListener("keydown", (event) => {
    if (event.isComposing) return;
    if (event.key === "Escape") search.blur();
    else if (event.key === "ArrowDown" || event.key === "Enter") move(1);
    else return;
    event.preventDefault();
  });
  const moveFromRow = (/** @type {number} */ step) => () =>
    Boolean(document.activeElement?.matches("[data-row]")) && move(step);
  handleKeys({
    "/": focusSearch,
    j: () => move(1),
    k: () => move(-1),
    ArrowDown: moveFromRow(1),
    ArrowUp: moveFromRow(-1),
  });
  if (history.state?.row) focusRememberedRow();
  else if (location.hash === "#search") focusSearch();
}

const form = document.getElementById("filters");
if (form instanceof HTMLFormElement) handleFilters(form);
else handleKeys({});
for (const folded of all("#whole-event details")) folded.setAttribute("open", "");
loadAgainIfIndexing();
