// The reader's place in a session: which event is at the top, and what they have unfolded.
// It is kept in the history's entry, so that Back and reload return to it.

import { all } from "./common.js";

/** @typedef {{ id: string | null, top: number, folds: Record<string, boolean> }} Place */

/** The height of the bar that covers the top of the window. */
const BAR = 52;

/** @type {Record<string, boolean>} */
const folds = history.state?.folds ?? {};

/** How far below its place the last scroll left the page. A page scrolls by whole pixels, and the rest must not add up. */
let excess = 0;

/**
 * @param {Element} event
 * @returns {number}
 */
export function positionOf(event) {
  return Number(event.id.slice(1));
}

/** @returns {HTMLElement | undefined} */
export function firstInView() {
  return all(".event").find((event) => event.getBoundingClientRect().bottom > BAR + 8);
}

/** @returns {boolean} Whether the reader is at the heading, with nothing missing below it. */
function isAtHeading() {
  return (document.getElementById("e1")?.getBoundingClientRect().top ?? 0) > BAR + 60;
}

/**
 * @param {Element} event
 * @param {number} top Where in the window it is to be.
 */
function scrollEventTo(event, top) {
  scrollBy(0, Math.round(event.getBoundingClientRect().top - top));
  const left = event.getBoundingClientRect().top - top;
  excess = Math.abs(left) < 1 ? left : 0;
}

/**
 * Makes a change to the page, and leaves what the reader is looking at where it is.
 * @param {() => void} change
 */
export function keepingPlace(change) {
  const anchor = isAtHeading() ? undefined : firstInView();
  const top = (anchor?.getBoundingClientRect().top ?? 0) - excess;
  change();
  const now = anchor && document.getElementById(anchor.id);
  if (now) scrollEventTo(now, top);
}

export function savePlace() {
  const event = isAtHeading() ? undefined : firstInView();
  /** @type {Place} */
  const place = { id: event?.id ?? null, top: event ? event.getBoundingClientRect().top - excess : scrollY, folds };
  const address = new URL(location.href);
  const linked = document.getElementById(address.hash.slice(1))?.getBoundingClientRect();
  if (!linked || linked.bottom < BAR || linked.top > innerHeight) address.hash = "";
  if (event) address.searchParams.set("at", String(positionOf(event)));
  else address.searchParams.delete("at");
  history.replaceState(place, "", address);
}

/**
 * @param {Place} place
 * @returns {boolean} False if its event is not loaded.
 */
export function restorePlace({ id, top }) {
  const event = document.getElementById(id ?? "e1");
  if (event && id) scrollEventTo(event, top);
  else if (event) scrollTo(0, top);
  return event !== null;
}

/**
 * @param {Element} fold
 * @returns {string} Its place among those of its event, or of the heading.
 */
function nameOf(fold) {
  const owner = fold.closest(".event, #heading");
  return `${owner?.id} ${[...(owner?.querySelectorAll("details") ?? [])].indexOf(/** @type {HTMLDetailsElement} */ (fold))}`;
}

/**
 * @param {Element} fold
 * @param {boolean} isOpen
 */
export function noteFold(fold, isOpen) {
  folds[nameOf(fold)] = isOpen;
}

/** @param {ParentNode} part */
export function restoreFolds(part) {
  for (const fold of part.querySelectorAll("details")) fold.open = folds[nameOf(fold)] ?? fold.open;
}
