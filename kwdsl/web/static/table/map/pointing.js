// The pointer and the keyboard on the map.

import { button, fill } from "../../dom.js";
import { wantedPlaces } from "./display.js";

/** @import { Store } from "../store.js" */
/** @import { Camera } from "./camera.js" */
/** @import { Geometry } from "./geometry.js" */

const ARROWS = new Map(Object.entries({ ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] }));
const HEX_WIDTH = 52;
const ZOOM = 1.3;

/**
 * @param {Camera} camera
 * @param {Geometry} geometry
 * @param {{ clientX: number, clientY: number }} event
 */
export const placeAt = (camera, geometry, event) => geometry.nearest(camera.pointAt(event.clientX, event.clientY), 40);

/**
 * @param {Store} store
 * @param {Camera} camera
 * @param {Geometry} geometry
 * @param {{ click: (place: string) => void, inspect: (place: string) => void }} commands
 */
export function listenToMap(store, camera, geometry, { click, inspect }) {
  const map = camera.element;
  let sway = 6;

  /** @param {string | null | undefined} place */
  function goTo(place) {
    if (place) store.set({ cursor: place, focus: { places: [place] } });
  }

  /** @param {number[]} arrow */
  function step([across, down]) {
    const [x, y] = geometry.points([store.state.cursor])[0] ?? [camera.x, camera.y];
    if (geometry.links) return goTo(geometry.towards([x, y], [across, down]));
    // Across the grain two hexes are equally near, and taking each in turn keeps the cursor on its line.
    sway = -sway;
    goTo(geometry.nearest([x + HEX_WIDTH * across + sway * down ** 2, y + HEX_WIDTH * down + sway * across ** 2], 200));
  }

  function next() {
    const places = [...new Set(wantedPlaces(store.state))].filter((place) => geometry.has(place));
    goTo(places[(places.indexOf(store.state.cursor ?? "") + 1) % places.length]);
  }

  map.addEventListener("pointermove", (event) => {
    const cursor = event.buttons ? null : placeAt(camera, geometry, event);
    if (cursor) store.set({ cursor });
  });
  map.addEventListener("pointerleave", (event) => event.pointerType === "mouse" && store.set({ cursor: null }));
  map.addEventListener("contextmenu", (event) => {
    event.preventDefault();
    const place = placeAt(camera, geometry, event);
    if (place) inspect(place);
  });
  map.addEventListener("keydown", (event) => {
    const [arrow, { cursor }] = [ARROWS.get(event.key), store.state];
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (arrow) step(arrow);
    else if (event.key === "n") next();
    else if (event.key === "i" && cursor) inspect(cursor);
    else if (["Enter", " "].includes(event.key) && cursor && !event.repeat) click(cursor);
    else if (["+", "=", "-"].includes(event.key)) camera.zoom(event.key === "-" ? 1 / ZOOM : ZOOM);
    else return;
    event.preventDefault();
  });
}

/**
 * @param {HTMLElement} element
 * @param {Store} store
 * @param {Camera} camera
 */
export function showMapTools(element, store, camera) {
  const tool = (/** @type {string} */ sign, /** @type {string} */ name, /** @type {() => void} */ use) =>
    button(sign, use, { "aria-label": name, title: name });
  const inspecting = tool("?", "Make a click open a card", () =>
    store.set({ isInspecting: !store.state.isInspecting }),
  );
  fill(
    element,
    tool("+", "Zoom in", () => camera.zoom(ZOOM)),
    tool("−", "Zoom out", () => camera.zoom(1 / ZOOM)),
    tool("All", "Whole map", () => camera.whole()),
    inspecting,
  );
  store.watch(["isInspecting"], ({ isInspecting }) => {
    inspecting.ariaPressed = String(isInspecting);
    camera.element.classList.toggle("inspecting", isInspecting);
  });
}
