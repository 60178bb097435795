// Building elements. A string always becomes text; only `drawn` takes markup, and only the server's escaped SVG.

const isShown = (child) => child !== null && child !== undefined && child !== false && child !== "";

function build(make, name, parts) {
  const [tag, ...classes] = name.split(".");
  const element = make(tag);
  if (classes.length) element.classList.add(...classes);
  const attributes = parts[0]?.constructor === Object ? parts.shift() : {};
  for (const [key, value] of Object.entries(attributes)) {
    if (key.startsWith("on")) element.addEventListener(key.slice(2), value);
    else if (isShown(value)) element.setAttribute(key, value === true ? "" : value);
  }
  element.append(...parts.flat(Infinity).filter(isShown));
  return element;
}

/** h("p.note", {attributes}, ...children) */
export const h = (name, ...parts) => build((tag) => document.createElement(tag), name, parts);
export const s = (name, ...parts) =>
  build((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag), name, parts);

export const $ = (id) => document.getElementById(id);
export const button = (label, onclick, attributes = {}) =>
  h("button", { type: "button", onclick, ...attributes }, label);

export function drawn(markup, attributes = {}) {
  const group = s("g.drawn", attributes);
  group.innerHTML = markup;
  return group;
}

/** Replaces an element's children, and keeps the keyboard's focus on the same control or near it. */
export function fill(element, ...children) {
  const focused = element.contains(document.activeElement) ? document.activeElement : null;
  element.replaceChildren(...children.flat(Infinity).filter(isShown));
  if (!focused || focused.isConnected) return;
  const controls = [...element.querySelectorAll("button, select, input, summary")];
  const same = controls.find((control) => control.textContent === focused.textContent);
  (element.querySelector(".primary") ?? same ?? element.closest("[tabindex]"))?.focus({ preventScroll: true });
}

export const spaced = (name) => String(name).replaceAll("_", " ");
export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);
export const ruleLabel = (rule) => `${rule.number} ${spaced(rule.name)}`.trim();
export const titleOf = (view, word) => (Object.hasOwn(view.titles, word) ? view.titles[word] : spaced(word));

export function shown(view, value) {
  if (Array.isArray(value)) return value.map((one) => shown(view, one)).join(", ");
  if (typeof value === "boolean") return value ? "yes" : "no";
  return value === null ? "–" : titleOf(view, value);
}
