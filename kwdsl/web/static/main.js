// A link's fragment says what to show. It holds the tokens, so that they never reach a log.

import { h } from "./dom.js";
import { showStart } from "./start/page.js";
import { Table } from "./table.js";

const link = new URLSearchParams(location.hash.slice(1));
addEventListener("hashchange", () => location.reload());
try {
  if (link.has("seat")) await new Table(link.get("seat")).open();
  else await showStart(link.get("key"));
} catch (error) {
  const back = h("a", { href: "./" }, "Start page");
  document.body.replaceChildren(
    h("main.start", h("h1", "kwdsl"), h("pre.error", { role: "alert" }, error.message), back),
  );
}
