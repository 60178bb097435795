// <kwdsl-table src at question>: the table inside another page. docs/embedding.md describes it.
//
// The table is in a frame, so it shares no styles, keys or address with the page around it. This file is not a module,
// since a module from another origin needs CORS headers, which a plain file server does not send.

{
  const STYLE = `
    :host { display: block; height: 600px; border: 1px solid #8888; box-sizing: border-box; }
    :host([hidden]) { display: none; }
    iframe { display: block; width: 100%; height: 100%; border: 0; }
    p { margin: 1em; overflow-wrap: anywhere; }`;
  /** A frame that has loaded, and has not spoken within this time, is not a table. */
  const SILENCE_MS = 3000;

  class KwdslTable extends HTMLElement {
    static observedAttributes = ["src", "at", "question"];
    #root = this.attachShadow({ mode: "open" });
    /** @type {AbortController | undefined} Ends all that belongs to the present frame. */
    #showing;

    constructor() {
      super();
      const sheet = new CSSStyleSheet(); // A host's security policy may bar a style element.
      sheet.replaceSync(STYLE);
      this.#root.adoptedStyleSheets = [sheet];
    }

    connectedCallback() {
      this.#restart();
    }

    disconnectedCallback() {
      this.#restart();
    }

    attributeChangedCallback(/** @type {string} */ _, /** @type {unknown} */ old, /** @type {unknown} */ value) {
      if (old !== value) this.#restart();
    }

    /** Attributes that are set together load one frame. It is a new one, since to navigate would add to the history. */
    #restart() {
      this.#showing?.abort();
      const { signal } = (this.#showing = new AbortController());
      this.#root.replaceChildren();
      queueMicrotask(() => signal.aborted || !this.isConnected || this.#show(signal));
    }

    /** @param {AbortSignal} signal */
    #show(signal) {
      const source = this.getAttribute("src");
      if (source === null) return;
      const address = source && URL.canParse(source, document.baseURI) && new URL(source, document.baseURI);
      if (!address || !/^https?:$/.test(address.protocol))
        return this.#fail("The table's src must be the http or https address of a kwdsl server or a published site.");
      const link = new URLSearchParams(address.hash.slice(1));
      for (const name of ["at", "question"]) {
        const value = this.getAttribute(name);
        if (value !== null) link.set(name, value);
      }
      address.hash = String(link);

      const frame = Object.assign(document.createElement("iframe"), {
        title: this.title || "Game table",
        loading: "lazy",
        allow: "clipboard-write",
        src: address.href,
      });
      let hasSpoken = false;
      const listen = (/** @type {MessageEvent} */ { source, origin, data }) => {
        if (source !== frame.contentWindow || origin !== address.origin) return;
        // A slow table may speak after it has been given up.
        if (!hasSpoken) this.#root.querySelector("p")?.remove();
        hasSpoken = true;
        frame.style.display = "";
        if (data?.kwdsl === "position" || data?.kwdsl === "error") this.#send(data.kwdsl, data.detail);
      };
      const check = () => {
        if (hasSpoken || signal.aborted) return;
        frame.style.display = "none";
        this.#fail(
          `No table answers at ${address.origin}${address.pathname}. ` +
            `If that is a kwdsl server, it must be running, with --allow-origin ${location.origin}.`,
        );
      };
      addEventListener("message", listen, { signal });
      frame.addEventListener("load", () => setTimeout(check, SILENCE_MS), { once: true });
      this.#root.append(frame);
    }

    /** @param {string} message */
    #fail(message) {
      this.#root.append(Object.assign(document.createElement("p"), { role: "alert", textContent: message }));
      this.#send("error", { message });
    }

    /**
     * @param {string} kind
     * @param {object} detail
     */
    #send(kind, detail) {
      this.dispatchEvent(new CustomEvent(`kwdsl-${kind}`, { detail, bubbles: true }));
    }
  }

  if (!customElements.get("kwdsl-table")) customElements.define("kwdsl-table", KwdslTable);
}
