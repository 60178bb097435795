// The Print tab: the printable manual in a frame, with the choices that shape it.

/** @import { Bench, Tab } from "../bench.js" */
import { refusal } from "../../api.js";
import { button, fill, h } from "../../dom.js";

const PAPERS = { a4: "A4", letter: "Letter" };
const SIZES = { 12.7: "13 mm (½ in)", 16: "16 mm (⅝ in)", 19: "19 mm (¾ in)", 25.4: "25 mm (1 in)" };
const STYLE = /<style>([^]*?)<\/style>/;

/**
 * @param {Record<string, string>} labels By value.
 * @param {string} chosen
 * @returns {HTMLSelectElement}
 */
function menu(labels, chosen) {
  const values = Object.keys(labels).sort((one, other) => Number(one) - Number(other) || 0);
  const options = values.map((value) => h("option", { value, selected: value === chosen }, labels[value]));
  return h("select", options);
}

/**
 * The server's security policy forbids a style element, so the page's rules are given to it as an object.
 * @param {HTMLIFrameElement} frame
 * @param {string} html
 */
async function show(frame, html) {
  const part = frame.contentDocument?.querySelector("input:checked")?.id ?? "";
  await new Promise((resolve) => {
    frame.onload = resolve;
    frame.srcdoc = html.replace(STYLE, "");
  });
  const dress = () => {
    const inner = /** @type {typeof window} */ (frame.contentWindow);
    const sheet = new inner.CSSStyleSheet();
    sheet.replaceSync(STYLE.exec(html)?.[1] ?? "");
    inner.document.adoptedStyleSheets = [sheet];
    // A link within the page would be taken as one into the workshop, whose address the frame inherits.
    inner.document.addEventListener("click", (event) => {
      const href = /** @type {Element} */ (event.target).closest("a")?.getAttribute("href");
      if (!href) return;
      event.preventDefault();
      inner.document.getElementById(href.slice(1))?.scrollIntoView();
    });
  };
  dress();
  frame.onload = dress; // A frame loads afresh whenever its tab comes back.
  frame.contentDocument?.getElementById(part)?.click();
}

/**
 * @param {Bench} bench
 * @returns {Tab}
 */
export function tab(bench) {
  const paper = menu(PAPERS, /-(US|CA|MX|PH)$/.test(navigator.language) ? "letter" : "a4");
  const size = menu(SIZES, "16");
  const sides = menu({ both: "On both sides", one: "On one side" }, "both");
  /** @type {HTMLIFrameElement} */
  const frame = h("iframe", { title: "What will be printed", sandbox: "allow-same-origin allow-modals" });
  const problem = h("span", { role: "alert" });
  let html = "";

  function download() {
    const href = URL.createObjectURL(new Blob([html], { type: "text/html" }));
    h("a", { href, download: `${bench.project.id.replace(/\.kw$/, "")}.html` }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  }

  async function load() {
    controls.disabled = true;
    try {
      ({ html } = await bench.ask("printable", {
        paper: paper.value === "a4" ? "a4" : "letter",
        counter_size: Number(size.value),
        one_sided: sides.value === "one",
      }));
      if (frame.isConnected) await show(frame, html);
      fill(problem);
    } catch (thrown) {
      if (refusal(thrown).code === "rulebook") throw thrown;
      fill(problem, refusal(thrown).message);
    } finally {
      controls.disabled = false;
    }
  }

  /** @type {HTMLFieldSetElement} */
  const controls = h(
    "fieldset",
    { onchange: () => load().catch((thrown) => fill(problem, refusal(thrown).message)) },
    h("label", "Paper", paper),
    h("label", "Counter size", size),
    h("label", "Print counters", sides),
    problem,
    button("Save as a file", download),
    button("Print…", () => frame.contentWindow?.print(), { class: "primary" }),
  );
  return { element: h("div.print", controls, frame), load };
}
