// Draws the map under edit: by itself, as rings and lines over the picture, or not at all.

/** @import { Point } from "../../table/map/geometry.js" */
/** @import { Schema } from "../api.js" */
/** @import { Editor } from "./editor.js" */
/** @import { Box } from "./mesh.js" */
import { CHECKED, EXAMPLE, knownIn, SIDES, wordsOf } from "./chart.js";

/** @typedef {CanvasRenderingContext2D} Context */

export const [INK, ACCENT] = ["#26231d", "#e0189a"];
const BARE = "#ebe6c2";
const TINTS = ["#d9534f", "#3f7fd0", "#4fa35a", "#e8b020", "#8e5fc0", "#22b0b0", "#e07830", "#c860a0", "#808080"];
const TEXTURES = ["peaks", "hills", "trees"];
/** @type {Record<string, [number, number[]]>} The width and the dashes of each stroke. */
const STROKES = {
  solid: [4, []],
  thin: [2, []],
  wide: [8, []],
  dashed: [3, [4, 7]],
  dotted: [2.5, [0.1, 5]],
  ties: [2, []],
};
const CHIP_OFFSET = 17;
/** How far a hex's name may reach from its centre. */
export const OVERHANG = 80;

/**
 * The ground has the rulebook's colours. Any other attribute is a tint over it.
 * @param {Editor} editor
 * @param {Schema["Painted"]} attribute
 * @param {string} word
 */
export function colourOf({ ground }, attribute, word) {
  const index = attribute.words.findIndex((one) => one.word === word);
  const traits = attribute.words[index]?.traits;
  if (attribute === ground) return traits?.water ?? traits?.fill ?? BARE;
  if (attribute.sort === "truth") return word === "yes" ? TINTS[1] : "";
  if (index >= TINTS.length) return `hsl(${(index * 137) % 360} 55% ${index % 2 ? 38 : 62}%)`;
  return TINTS[index] ?? "";
}

/**
 * @param {Context} context
 * @param {Path2D} path
 * @param {string} colour
 * @param {number} width
 */
export function stroke(context, path, colour, width) {
  Object.assign(context, { strokeStyle: colour, lineWidth: width }).stroke(path);
}

/**
 * @param {Context} context
 * @param {string} text
 * @param {Point} point
 * @param {number} size
 */
export function caption(context, text, [x, y], size) {
  const style = { font: `bold ${size}px sans-serif`, strokeStyle: "#fff", lineWidth: size / 3.5, fillStyle: INK };
  Object.assign(context, style).strokeText(text, x, y);
  context.fillText(text, x, y);
}

/**
 * @param {Editor} editor
 * @param {Context} context
 * @param {Box} box
 */
export function drawMap(editor, context, box) {
  const { mesh, chart, picture, ground, stage } = editor;
  const { step, review } = editor.state;
  const view = picture.straight ? editor.state.view : "map";
  const hexes = mesh.within(box, OVERHANG);
  const valuesOf = (/** @type {Schema["Painted"]} */ one) =>
    review && one === editor.attribute ? review.values : chart.layer(one.name);
  const groups = (/** @type {Schema["Painted"]} */ attribute) => {
    const [values, { word }] = [valuesOf(attribute), editor.state];
    const shown = (/** @type {string} */ text) =>
      attribute.sort !== "words" ? text : wordsOf(text).includes(word) ? word : "";
    return Map.groupBy(hexes, (hex) => colourOf(editor, attribute, shown(values[hex])));
  };
  const layer = step === "hexes" ? editor.attribute : ground;

  if (picture.straight && view !== "map") context.drawImage(picture.straight, ...mesh.bounds);
  if (view === "map") {
    for (const [colour, some] of ground ? groups(ground) : new Map([[BARE, hexes]])) fill(some, colour);
    if (ground && stage.scale > 0.4) drawSymbols(editor, context, hexes, ground.words, valuesOf(ground));
    for (const [colour, some] of layer && layer !== ground ? groups(layer) : []) fill(some, colour || "#fff", 0.6);
    // A line no wider than a pixel is drawn several times as fast.
    stroke(context, mesh.outline(hexes), "#6f6d5844", 1 / Math.max(1, stage.scale * devicePixelRatio));
  } else if (view === "both" && layer && (step === "hexes" || step === "check")) {
    for (const [colour, some] of groups(layer)) if (colour) drawChips(editor, context, some, colour);
  }
  if (step === "check") {
    const done = hexes.filter((hex) => chart.layer(CHECKED)[hex] || !editor.doubted.has(hex));
    fill(done, "#1f9d55", 0.42);
  }
  if (view === "picture") return;
  if (view === "map" || step !== "hexes") drawLines(editor, context, hexes, view === "both");
  if (stage.scale > 0.38) drawTexts(editor, context, hexes, view === "map");

  /**
   * @param {number[]} some
   * @param {string} colour
   */
  function fill(some, colour, opacity = 1) {
    Object.assign(context, { fillStyle: colour, globalAlpha: opacity }).fill(mesh.outline(some));
    context.globalAlpha = 1;
  }
}

/**
 * A sample of its colour in each hex, which leaves most of the picture in sight. An example has a dot.
 * @param {Editor} editor
 * @param {Context} context
 * @param {number[]} hexes
 * @param {string} colour
 */
function drawChips({ mesh, chart, state }, context, hexes, colour) {
  for (const [style, half] of /** @type {const} */ ([
    ["#0009", 8.5],
    [colour, 7.3],
  ])) {
    context.fillStyle = style;
    for (const hex of hexes) {
      const [x, y] = mesh.centres[hex];
      context.fillRect(x - CHIP_OFFSET - half, y - half, 2 * half, 2 * half);
    }
  }
  const known = chart.layer(knownIn(state.attribute));
  context.fillStyle = INK;
  for (const [x, y] of hexes
    .filter((hex) => known[hex] === EXAMPLE && state.step === "hexes")
    .map((hex) => mesh.centres[hex])) {
    context.fillRect(x - CHIP_OFFSET - 3, y - 3, 6, 6);
  }
}

/**
 * @param {Editor} editor
 * @param {Context} context
 * @param {number[]} hexes
 * @param {Schema["Word"][]} words
 * @param {string[]} values
 */
function drawSymbols({ mesh, data }, context, hexes, words, values) {
  for (const { word, traits } of words.filter((one) => one.traits.symbol)) {
    const [path, symbol] = [new Path2D(), new Path2D(data.symbols[traits.symbol])];
    for (const hex of hexes) {
      if (values[hex] === word) path.addPath(symbol, { e: mesh.centres[hex][0], f: mesh.centres[hex][1] });
    }
    const isTexture = TEXTURES.includes(traits.symbol);
    if (!isTexture) Object.assign(context, { fillStyle: traits.ink ?? INK }).fill(path);
    stroke(context, path, isTexture ? `${INK}77` : INK, 1);
  }
}

/**
 * Over the picture, the feature in hand has a colour that no printed line has.
 * @param {Editor} editor
 * @param {Context} context
 * @param {number[]} hexes
 * @param {boolean} isOverPicture
 */
function drawLines({ mesh, chart, data, state }, context, hexes, isOverPicture) {
  const values = chart.layer(SIDES);
  const sides = [
    ...new Set(hexes.flatMap((hex) => [...mesh.hexes.links[hex].values()].filter((side) => values[side]))),
  ];
  const isInHand = (/** @type {Schema["Word"]} */ one) => state.step === "lines" && one.word === state.feature;
  const rank = (/** @type {Schema["Word"]} */ one) =>
    isOverPicture && isInHand(one)
      ? 3
      : one.traits.stroke === "wide"
        ? 0
        : one.traits.link || one.traits.stroke
          ? 2
          : 1;
  for (const feature of data.features.toSorted((one, other) => rank(one) - rank(other))) {
    const [{ link, line, stroke: style }, path] = [feature.traits, new Path2D()];
    const aside = link && style === "ties" ? 4 : 0; // A railway often runs beside a road.
    for (const side of sides.filter((one) => wordsOf(values[one]).includes(feature.word))) {
      const { a, b, ends } = mesh.sides[side];
      const points = link ? [mesh.centres[a], mesh.centres[b]] : ends.map((end) => mesh.corners.points[end]);
      const [[x, y], [toX, toY]] = [points[0], points[points.length - 1]];
      path.moveTo(x + aside, y + aside);
      path.lineTo(toX + aside, toY + aside);
    }
    const [width, dashes] = STROKES[style] ?? STROKES.solid;
    if (isOverPicture) stroke(context, path, "#fff", 6);
    context.setLineDash(isOverPicture ? [] : dashes);
    stroke(context, path, isOverPicture && isInHand(feature) ? ACCENT : (link ?? line), isOverPicture ? 3 : width);
    context.setLineDash([]);
  }
}

/**
 * @param {Editor} editor
 * @param {Context} context
 * @param {number[]} hexes
 * @param {boolean} isAlone Whether the picture, with its own numbers and names, is hidden.
 */
function drawTexts({ mesh, chart, stage, state, attribute }, context, hexes, isAlone) {
  if (isAlone && stage.scale > 0.7) {
    Object.assign(context, { font: "9px sans-serif", fillStyle: "#3d3a2c" });
    for (const hex of hexes) context.fillText(mesh.labels[hex], mesh.centres[hex][0], mesh.centres[hex][1] - 16);
  }
  const names = isAlone || state.step !== "hexes" ? chart.layer(state.text) : [];
  const numbers = state.step === "hexes" && attribute?.sort === "number" ? chart.layer(attribute.name) : [];
  for (const hex of hexes) {
    const [x, y] = mesh.centres[hex];
    const name = names[hex]?.length > 20 ? `${names[hex].slice(0, 19)}…` : names[hex];
    if (name) caption(context, name, [x, y + (isAlone ? 21 : -9)], 11);
    if (numbers[hex]) caption(context, numbers[hex], [x, y + 6], 17);
  }
}
