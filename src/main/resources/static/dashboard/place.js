// Keeps the reader's place, which is the scroll position and the focus, over a refresh and on the way back to a page.

const places = new Map(); // By history entry.
let entry;

history.scrollRestoration = 'manual';

const keyOf = element => element.dataset.key ?? element.getAttribute('href') ?? element.name ?? element.ariaLabel;

function focusOn(key) {
  if (!key || keyOf(document.activeElement) === key) return;
  [...document.querySelectorAll('main :is(a, input, textarea, button)')].find(element => keyOf(element) === key)?.focus({ preventScroll: true });
}

/** Call it when the address has changed. Returns the place that was left there, if the reader has come back. */
export function arrive() {
  places.set(entry, { top: scrollY, focus: document.activeElement.closest('main') && keyOf(document.activeElement) });
  if (!history.state) history.replaceState({ entry: `${Date.now()} ${places.size}` }, '');
  ({ entry } = history.state);
  return places.get(entry);
}

export function goTo({ top, focus }) {
  scrollTo(0, top);
  focusOn(focus);
}

/** Rows are redrawn in place, so the focus would otherwise pass to whatever moves into its row. */
export function keepingFocus(redraw) {
  const key = document.activeElement.closest('main') && keyOf(document.activeElement);
  redraw();
  focusOn(key);
}
