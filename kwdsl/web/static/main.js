// A link's fragment says what to show. It holds the tokens, so that they never reach a log.

import { refusal } from "./api.js";
import { h } from "./dom.js";
import { isFramed, tellHost } from "./framing.js";
import { showStart } from "./start/page.js";
import { showTable } from "./table/page.js";

const link = new URLSearchParams(location.hash.slice(1));
const seat = link.get("seat");
addEventListener("hashchange", () => location.reload());
try {
  if (seat) await showTable(seat, link);
  // A site that may frame the table may not frame the workshop.
  else if (link.has("workshop") && !isFramed) await (await import("./workshop/page.js")).showWorkshop(link);
  else await showStart(link.get("key"), link.get("play"), link.get("scenario"));
} catch (thrown) {
  const back = h("a", { href: "./" }, "Start page");
  const problem = h("pre.error", { role: "alert" }, refusal(thrown).message);
  document.body.replaceChildren(h("main.start", h("h1", "kwdsl"), problem, back));
  tellHost("error", { message: refusal(thrown).message });
}
