// On a published site: the dialog that gives a link to the position on show, with a question about it.

import { button, copyLink, fill, h } from "../../dom.js";

/** @import { Site } from "../../api.js" */
/** @import { State } from "../state.js" */

/**
 * @param {Site} site
 * @param {string} seat
 * @param {State} state
 */
export async function showSharing(site, seat, { scene, answer }) {
  const at = answer?.at ?? scene.at;
  const position = await site.positionAt(seat, at);
  const supposed = answer?.at === undefined ? (scene.supposed ?? []) : [];
  const question = h("input", { type: "text", value: answer?.explanations?.[0]?.question, oninput: update });
  const address = h("input", { type: "text", readonly: true });
  address.addEventListener("focus", () => address.select());
  const markup = h("pre");
  const copied = h("small", { role: "status" });

  function update() {
    const link = new URLSearchParams({ position });
    for (const { text } of supposed) link.append("suppose", text);
    if (question.value.trim()) link.set("question", question.value.trim());
    address.value = `${location.origin}${location.pathname}#${link}`;
    const script = new URL("kwdsl-table.js", location.href);
    const source = address.value.replaceAll("&", "&amp;");
    fill(markup, `<script src="${script}"></script>\n<kwdsl-table src="${source}"></kwdsl-table>`);
    fill(copied);
  }

  /** @type {HTMLDialogElement} */
  const dialog = h(
    "dialog.sharing",
    { "aria-label": "Share this position" },
    h("h2", "Share this position"),
    h("p", "Whoever opens the link gets a copy of the position, and the referee's answer to your question."),
    h("label", h("b", "Question, if you have one"), question),
    h("label", h("b", "Link"), address),
    h("small", "The link holds every action so far, including any that are secret from a side."),
    h("details", h("summary", "Show it in a web page of your own"), markup),
    h(
      "p.row",
      button("Copy the link", () => copyLink(address, copied), { class: "primary", autofocus: true }),
      button("Close", () => dialog.close()),
      copied,
    ),
  );
  dialog.addEventListener("close", () => dialog.remove());
  update();
  document.body.append(dialog);
  dialog.showModal();
}
