// Keeps the pages of events around the reader loaded and current, and drops those that are far away.

import { all, byId, fetchPage, toast } from "./common.js";
import { keepingPlace, restoreFolds } from "./place.js";

const MAX_PAGES = 8;
/** How far beyond the window events are loaded. */
const MARGIN_PX = 1500;
const POLL_MS = 1000;

const list = byId("events");
export const address = list.dataset.address ?? "";
const pageSize = Number(list.dataset.pageSize);

/** One change at a time, since each depends on which pages are there. */
let queue = Promise.resolve();

/** @returns {number} */
export function total() {
  return Number(byId("heading").dataset.total);
}

/** @returns {[number, number]} The numbers of the first page and the last. */
function loadedRange() {
  const numbers = all("[data-page]", list).map((page) => Number(page.dataset.page));
  return [Math.min(...numbers), Math.max(...numbers)];
}

/** @param {() => Promise<void>} change */
function enqueue(change) {
  queue = queue.then(change).then(() => {
    const [first, last] = loadedRange();
    keepingPlace(() => {
      byId("earlier").hidden = first === 0;
      byId("later").hidden = (last + 1) * pageSize >= total();
    });
    list.dispatchEvent(new Event("change"));
  });
  return queue;
}

/**
 * @param {number} number
 * @returns {Promise<Element | null>}
 */
async function fetchEvents(number) {
  const page = (await fetchPage(`${address}/events/${number}`))?.querySelector("[data-page]") ?? null;
  if (page) restoreFolds(page);
  return page;
}

/** Loads the pages that the reader is near. */
export function fill() {
  return enqueue(async () => {
    for (;;) {
      const [first, last] = loadedRange();
      const { top, bottom } = list.getBoundingClientRect();
      const isLater = (last + 1) * pageSize < total() && bottom < innerHeight + MARGIN_PX;
      if (!isLater && !(first > 0 && top > -MARGIN_PX)) return;
      const page = await fetchEvents(isLater ? last + 1 : first - 1);
      if (!page) return;
      keepingPlace(() => {
        list.insertAdjacentElement(isLater ? "beforeend" : "afterbegin", page);
        const farthest = isLater ? list.firstElementChild : list.lastElementChild;
        const box = farthest?.getBoundingClientRect();
        const isFar = box && (box.bottom < -2 * MARGIN_PX || box.top > innerHeight + 2 * MARGIN_PX);
        if (isFar && list.children.length > MAX_PAGES) farthest?.remove();
      });
    }
  });
}

/**
 * The element itself stays, and with it the focus.
 * @param {HTMLElement} event
 * @param {HTMLElement} fresh
 */
function update(event, fresh) {
  const scrolled = event.querySelector(".output")?.scrollTop ?? 0;
  event.className = event.matches(".chosen") ? `${fresh.className} chosen` : fresh.className;
  event.dataset.version = fresh.dataset.version;
  event.replaceChildren(...fresh.childNodes);
  event.querySelector(".output")?.scrollTo(0, scrolled);
}

/**
 * Replaces only the events that differ, so that a selection in the others stays.
 * @param {HTMLElement} page
 */
async function refresh(page) {
  const fresh = await fetchEvents(Number(page.dataset.page));
  if (!fresh) return;
  const [known, events] = [all(".event", page), all(".event", fresh)];
  keepingPlace(() => {
    for (const [index, event] of events.entries()) {
      const old = known[index];
      if (!old) page.append(event);
      else if (old.dataset.version !== event.dataset.version) update(old, event);
    }
    for (const gone of known.slice(events.length)) gone.remove();
  });
}

/** @param {string} selector Which of the loaded pages to fetch again. */
export function refreshPages(selector) {
  return enqueue(async () => {
    for (const page of all(selector, list)) await refresh(page);
  });
}

/** @param {Document} changes */
async function apply(changes) {
  const [heading, outline] = [changes.getElementById("heading"), changes.getElementById("outline")];
  if (!heading || !outline)
    return toast(changes.querySelector(".empty p")?.textContent ?? "The session cannot be read");
  const hasGrown = "version" in byId("heading").dataset && Number(heading.dataset.total) > total();
  const isFollowing = byId("later").hidden && scrollY > 0 && scrollY + innerHeight > document.body.scrollHeight - 80;
  restoreFolds(heading);
  keepingPlace(() => {
    byId("heading").replaceWith(heading);
    if (outline.textContent !== byId("outline").textContent) byId("outline").replaceChildren(...outline.children);
    if (total() > 0) document.querySelector(".empty")?.remove();
  });
  document.title = `${heading.querySelector("h1")?.textContent} · baton`;
  await refreshPages("[data-page]");
  await fill();
  if (hasGrown && isFollowing) scrollTo(0, document.body.scrollHeight);
  else if (hasGrown) byId("to-end").hidden = list.getBoundingClientRect().bottom <= innerHeight;
}

/** Asks for what has changed in the session, for as long as the page is open. */
export async function follow() {
  for (;;) {
    const version = byId("heading").dataset.version;
    if (version) await new Promise((resolve) => setTimeout(resolve, POLL_MS));
    if (version && document.hidden) continue;
    const changes = await fetchPage(`${address}/changes/${version ?? "none"}`);
    if (changes) await apply(changes);
    // A request that failed is repeated after a pause too.
    byId("heading").dataset.version ??= "none";
  }
}
