// Dragging a counter to a hex or a box, on the analysis board.

import { h } from "../../dom.js";
import { counterPicture } from "../panels/parts.js";
import { DRAG } from "./camera.js";
import { placeAt } from "./pointing.js";

/** @import { Store } from "../store.js" */
/** @import { Camera } from "./camera.js" */
/** @import { Geometry } from "./geometry.js" */

/**
 * A stack on the map gives up its top counter. Any other is dragged from the stack's tray.
 * @param {Store} store
 * @param {Camera} camera
 * @param {Geometry} geometry
 * @param {(piece: string, place: string) => void} put
 */
export function allowDragging(store, camera, geometry, put) {
  /** @param {PointerEvent} event */
  function pieceAt(event) {
    const { scene } = store.state;
    const target = /** @type {Element} */ (event.target);
    if (!scene.supposed || event.button !== 0) return undefined;
    if (!camera.element.contains(target)) return target.closest("[data-piece]")?.getAttribute("data-piece");
    return scene.stacks.get(placeAt(camera, geometry, event) ?? "")?.[0];
  }

  /** @param {PointerEvent} event */
  function destination(event) {
    const under = document.elementFromPoint(event.clientX, event.clientY);
    return camera.element.contains(under)
      ? placeAt(camera, geometry, event)
      : under?.closest("[data-box]")?.getAttribute("data-box");
  }

  camera.isHeld = (event) => Boolean(pieceAt(event));
  addEventListener("pointerdown", (press) => {
    const piece = pieceAt(press);
    if (!piece) return;
    const ghost = h("div.ghost", counterPicture(store.state.scene, piece) || piece);
    const stop = new AbortController();
    const listen = (
      /** @type {"pointermove" | "pointerup" | "pointercancel"} */ type,
      /** @type {(event: PointerEvent) => void} */ react,
    ) => addEventListener(type, react, { signal: stop.signal });
    const end = () => (stop.abort(), ghost.remove());
    listen("pointermove", (event) => {
      if (Math.hypot(event.clientX - press.clientX, event.clientY - press.clientY) > DRAG) document.body.append(ghost);
      ghost.style.translate = `${event.clientX}px ${event.clientY}px`;
      const place = destination(event);
      if (ghost.isConnected && geometry.has(place)) store.set({ cursor: place });
    });
    listen("pointercancel", end);
    listen("pointerup", (event) => {
      const place = ghost.isConnected && destination(event);
      end();
      if (place && place !== store.state.scene.pieces.get(piece)?.place) put(piece, place);
    });
  });
}
