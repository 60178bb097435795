// Pictures of set-ups. A first drawing has to compile its rules, so they are asked for one at a time, and only once seen.

/** @import { Request } from "../api.js" */
import { call, refusal } from "../api.js";
import { drawn, fill, h } from "../dom.js";

/** @type {Map<string, Promise<string>>} */
const asked = new Map();
/** @type {Promise<unknown>} */
let queue = Promise.resolve();

/**
 * Gives nothing if the rules are at fault, which the form reports.
 * @param {Request<"preview">} request
 */
function fetched(request) {
  const name = JSON.stringify([request.game, request.variants ?? [], request.scenario ?? null]);
  const svg =
    asked.get(name) ??
    call("preview", request).then(
      (reply) => reply.svg,
      (thrown) => {
        refusal(thrown);
        asked.delete(name);
        return "";
      },
    );
  asked.set(name, svg);
  return svg;
}

/** A frame for a picture. It has its size from the start, so that nothing moves when the picture comes. */
export class Picture {
  element = h("span.picture", { "aria-hidden": "true" });
  /** @type {Request<"preview"> | undefined} */
  #wanted;

  /** @param {Request<"preview">} request */
  async show(request) {
    this.#wanted = request;
    const markup = await fetched(request);
    if (this.#wanted !== request) return;
    const svg = drawn(markup).firstElementChild;
    svg?.setAttribute("preserveAspectRatio", "xMidYMid slice");
    fill(this.element, svg);
  }

  /** @param {Request<"preview">} request */
  static onceSeen(request) {
    const picture = new Picture();
    const observer = new IntersectionObserver((entries) => {
      if (!entries.some((entry) => entry.isIntersecting)) return;
      observer.disconnect();
      queue = queue.then(() =>
        picture.element.isConnected ? picture.show(request) : observer.observe(picture.element),
      );
    });
    observer.observe(picture.element);
    return picture.element;
  }
}
