// How the page behaves inside another site's page, where `<kwdsl-table>` puts it in a frame.

export const isFramed = parent !== window;

/** Whether the reader is busy with the page around this one, and so must not lose the focus or the wheel to it. */
export const isAside = () => isFramed && !document.hasFocus();

/**
 * The element turns these into its events.
 * @param {"hello" | "position" | "error"} kind
 * @param {object} [detail]
 */
export function tellHost(kind, detail) {
  if (isFramed) parent.postMessage({ kwdsl: kind, detail }, "*");
}

/**
 * A frame's history is part of its host's, so a frame adds nothing to it.
 * @param {string} link
 */
export const go = (link) => (isFramed ? location.replace(link) : location.assign(link));

/**
 * Unlike `scrollIntoView`, this never scrolls the page around a frame.
 * @param {Element} element
 */
export const scrollUpTo = (element) => scrollBy(0, element.getBoundingClientRect().top - 8);

if (isFramed) {
  tellHost("hello");
  const mark = () => document.documentElement.classList.toggle("aside", isAside());
  for (const event of ["focus", "blur"]) addEventListener(event, mark);
  mark();
  addEventListener("click", (event) => {
    const anchor = /** @type {Element} */ (event.target).closest("a[href]:not([target], [download])");
    if (!(anchor instanceof HTMLAnchorElement) || event.defaultPrevented) return;
    event.preventDefault();
    go(anchor.href);
  });
}

// A browser may deny storage to a frame, or to every page. What is kept there is only a convenience.
for (const name of /** @type {const} */ (["localStorage", "sessionStorage"])) {
  try {
    window[name].setItem("kwdsl.trial", " ".repeat(2000));
    window[name].removeItem("kwdsl.trial");
  } catch {
    const items = new Map();
    const value = {
      getItem: (/** @type {string} */ key) => items.get(key) ?? null,
      setItem: items.set.bind(items),
      removeItem: items.delete.bind(items),
    };
    Object.defineProperty(window, name, { value });
  }
}
