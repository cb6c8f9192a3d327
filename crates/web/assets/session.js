// The screen of one session: moving through it, and copying from it.

import { all, byId, copy, handleKeys } from "./common.js";
import { address, fill, follow, refreshPages, total } from "./events.js";
import { firstInView, noteFold, positionOf, restoreFolds, restorePlace, savePlace } from "./place.js";

const SCROLL_PAUSE_MS = 120;
const MAX_MARKS = 2000;

/**
 * @param {number} position
 * @returns {string}
 */
function linkTo(position) {
  return new URL(`${address}?at=${position}#e${position}`, location.href).href;
}

/** @returns {HTMLElement | undefined} The event that has the focus if that is in view, and else the first that is. */
function current() {
  const focused = document.activeElement?.closest(".event");
  const box = focused?.getBoundingClientRect();
  return focused instanceof HTMLElement && box && box.bottom > 0 && box.top < innerHeight ? focused : firstInView();
}

/**
 * @param {number} position
 * @param {ScrollLogicalPosition} block
 */
function goTo(position, block) {
  const event = document.getElementById(`e${position}`);
  if (!event) return location.assign(linkTo(position));
  event.scrollIntoView({ block: event.offsetHeight > innerHeight ? "start" : block });
  for (const other of all(".chosen")) other.classList.remove("chosen");
  event.classList.add("chosen");
  event.focus({ preventScroll: true });
}

/** @param {number} step */
function moveByEvent(step) {
  const event = current();
  const position = event ? positionOf(event) + (event.matches(":focus-within") ? step : 0) : 0;
  if (position >= 1 && position <= total()) goTo(position, "nearest");
}

/** @param {number} step */
function moveByPrompt(step) {
  const event = current();
  const from = event && (event.matches(":focus-within") || scrollY > 0) ? positionOf(event) : 0;
  const prompts = all("#outline a").map((link) => Number(link.dataset.position));
  const next = step > 0 ? prompts.find((at) => at > from) : prompts.findLast((at) => at < from);
  if (next) goTo(next, "start");
}

function toggle() {
  if (!document.activeElement?.matches(".event")) return false;
  return document.activeElement.querySelector("summary")?.click();
}

function showPromptInOutline() {
  const event = current();
  const link = all("#outline a").findLast((link) => event && Number(link.dataset.position) <= positionOf(event));
  if (link?.ariaCurrent) return;
  document.querySelector("#outline [aria-current]")?.removeAttribute("aria-current");
  if (!link) return;
  link.ariaCurrent = "true";
  if (byId("outline").matches(":hover")) return;
  const [box, outline] = [link.getBoundingClientRect(), byId("outline").getBoundingClientRect()];
  if (box.top < outline.top || box.bottom > outline.bottom)
    byId("outline").scrollTop += box.top - outline.top - outline.height / 2;
}

/** @returns {Range[]} Where the events have the words that were searched for. */
function markWords() {
  const words = new URL(location.href).searchParams
    .get("q")
    ?.replace(/\bOR\b|\bnot:\S+/g, "")
    .match(/[\p{L}\p{N}_]+/gu);
  if (!words || !CSS.highlights) return [];
  const [pattern, texts] = [
    new RegExp(words.join("|"), "giu"),
    document.createTreeWalker(byId("events"), NodeFilter.SHOW_TEXT),
  ];
  /** @type {Range[]} */
  const ranges = [];
  while (texts.nextNode() && ranges.length < MAX_MARKS) {
    for (const { index, 0: word } of texts.currentNode.textContent?.matchAll(pattern) ?? []) {
      const range = new Range();
      range.setStart(texts.currentNode, index);
      range.setEnd(texts.currentNode, index + word.length);
      if (ranges.push(range) >= MAX_MARKS) break;
    }
  }
  CSS.highlights.set("found", new Highlight(...ranges));
  return ranges;
}

/**
 * Unfolds the event that the address names, and brings its first match into view.
 * @param {HTMLElement} event
 */
function reveal(event) {
  const match = markWords().find(
    (range) => event.contains(range.startContainer) && !range.startContainer.parentElement?.closest("summary, .number"),
  );
  const holder = match?.startContainer.parentElement;
  for (const fold of event.querySelectorAll("details")) {
    fold.open ||= fold.parentElement === event || fold.contains(holder ?? null);
    noteFold(fold, fold.open);
  }
  goTo(positionOf(event), "start");
  if (!match) return;
  const output = holder?.closest(".output");
  if (output) output.scrollTop += match.getBoundingClientRect().top - output.getBoundingClientRect().top - 100;
  if (match.getBoundingClientRect().bottom > innerHeight)
    scrollBy(0, match.getBoundingClientRect().top - innerHeight / 2);
}

/** @param {MouseEvent} click */
function handleClick(click) {
  if (!(click.target instanceof Element) || click.ctrlKey || click.metaKey || click.shiftKey) return;
  const [command, fold, link] = [
    click.target.closest("[data-copy]")?.getAttribute("data-copy"),
    click.target.closest("summary")?.parentElement,
    click.target.closest("a"),
  ];
  if (command) copy(command, command);
  if (fold) noteFold(fold, !fold.hasAttribute("open"));
  savePlace();
  const event =
    link?.origin === location.origin &&
    link.pathname === location.pathname &&
    document.getElementById(link.hash.slice(1));
  if (!link || !event) return;
  click.preventDefault();
  history.pushState(null, "", link.href);
  reveal(event);
  savePlace();
}

async function start() {
  history.scrollRestoration = "manual";
  restoreFolds(document);
  const asked = Number(/^#e(\d+)$/.exec(location.hash)?.[1] ?? new URL(location.href).searchParams.get("at"));
  const event = asked ? document.getElementById(`e${Math.min(asked, total())}`) : null;
  if (asked && !event && !location.search.includes(`at=${asked}`) && !history.state)
    return location.replace(linkTo(asked));
  const arrive = () => (history.state ? restorePlace(history.state) : event && reveal(event));
  arrive();
  // Until there are events below it, the page may be too short to scroll so far.
  const isShort = scrollY + innerHeight >= document.body.scrollHeight - 1;
  refreshPages("[data-plain]");
  await fill();
  if (isShort) arrive();
  let timer = 0;
  addEventListener("scroll", () => {
    clearTimeout(timer);
    timer = window.setTimeout(savePlace, SCROLL_PAUSE_MS);
    if (byId("later").hidden && byId("events").getBoundingClientRect().bottom <= innerHeight)
      byId("to-end").hidden = true;
    fill();
  });
  addEventListener("popstate", () => {
    if (!history.state || !restorePlace(history.state)) location.reload();
  });
  addEventListener("resize", fill);
  await follow();
}

byId("events").addEventListener("change", () => {
  markWords();
  showPromptInOutline();
});
byId("to-end").addEventListener("click", () => goTo(total(), "start"));
document.addEventListener("click", handleClick);
handleKeys({
  j: () => moveByEvent(1),
  k: () => moveByEvent(-1),
  n: () => moveByPrompt(1),
  p: () => moveByPrompt(-1),
  g: () => (byId("earlier").hidden ? scrollTo(0, 0) : location.assign(address)),
  G: () => goTo(total(), "start"),
  y: () => copy(linkTo(positionOf(current() ?? byId("e1"))), "a link to the event"),
  Enter: toggle,
});
start();
