// Proposes what each hex is from how it looks in the picture, given some hexes that are known.

/** @import { Mesh } from "./mesh.js" */
import { contextOf } from "../../table/map/fitting.js";

/** @typedef {{ hex: number, word: string, sureness: number }} Proposal Below 0 it is doubtful. */
/** @typedef {{ word: string, centre: number[], spread: number[], rarity: number, examples: number[][] }} Model */

/**
 * A hex's look is its ground colour (lightness, red against green, and blue against yellow), and then what is drawn on
 * it: the ink at its centre, its texture, and the two hues of the ink. All are logarithms, so light only adds to the
 * first three. These are the least spreads that are believed, and the spreads that are assumed at first.
 */
const FLOORS = [0.025, 0.012, 0.016, 0.022, 0.05, 0.012, 0.016];
const OPENING = [0.14, 0.035, 0.05, 0.05, 0.1, 0.03, 0.04];
const COLOURS = 3;
/** Radii in the drawing's units. The largest keeps clear of grid lines and rivers, which lie 28 from the centre. */
const [CORE, MIDDLE, INSIDE] = [9, 15, 22];
const ROUNDS = 8;
const MOST_EXAMPLES = 30;
/** The light is worked out at this many points across the map, and as many down it. */
const LAMPS = 12;
/** A proposal is doubtful if the next best costs less than `MARGIN` more, or if it costs more than `MISFIT` itself. */
const [MARGIN, MISFIT] = [4, 11];
/** It is doubtful too if its hue, before any allowance for the light, is this far from that of each of its examples. */
const TINT = 0.07;

/** @param {number[]} values */
const quantile = (values, share = 0.5) =>
  Float32Array.from(values).sort()[Math.floor((values.length - 1) * share + 0.5)];
/** @param {number[]} values */
const median = (values) => (quantile(values, 0.4999) + quantile(values)) / 2;
/** @param {number[]} values */
const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;

/**
 * Medians pass over hex numbers, names and roads. A hex that is mostly outside the picture has no look.
 * @param {HTMLCanvasElement} straight
 * @param {Mesh} mesh
 */
export function looksOf(straight, { bounds: [left, top, width], centres }) {
  const { data, width: wide, height: high } = contextOf(straight).getImageData(0, 0, straight.width, straight.height);
  const [scale, logs] = [wide / width, Array.from({ length: 256 }, (_, level) => Math.log(level + 16))];
  const lattice = (/** @type {number} */ radius, /** @type {number} */ step) => {
    const line = Array.from({ length: Math.floor((2 * radius) / step) + 1 }, (_, index) => index * step - radius);
    return line.flatMap((dx) => line.filter((dy) => Math.hypot(dx, dy) <= radius).map((dy) => [dx, dy]));
  };
  const discs = [lattice(INSIDE, 3.1), lattice(MIDDLE, 2.7), lattice(CORE, 1.4)];
  return centres.map(([x, y]) => {
    const [inside, middle, core] = discs.map((disc) => {
      /** @type {number[][]} */
      const channels = [[], [], []];
      for (const [dx, dy] of disc) {
        const column = Math.floor((x + dx - left) * scale);
        const row = Math.floor((y + dy - top) * scale);
        const at = 4 * (row * wide + column);
        if (row >= high || !data[at + 3]) continue;
        channels[0].push((logs[data[at]] + logs[data[at + 1]] + logs[data[at + 2]]) / 3);
        channels[1].push(logs[data[at]] - logs[data[at + 1]]);
        channels[2].push(logs[data[at + 2]] - (logs[data[at]] + logs[data[at + 1]]) / 2);
      }
      return channels;
    });
    if (inside[0].length < discs[0].length / 2 || !core[0].length) return null;
    const ground = inside.map((channel) => quantile(channel));
    const ink = mean(core[0].map((light) => Math.abs(light - ground[0])));
    const texture = quantile(middle[0], 0.85) - quantile(middle[0], 0.15);
    return [...ground, ink, texture, mean(middle[1]) - ground[1], mean(middle[2]) - ground[2]];
  });
}

/**
 * The cost of a difference grows only slowly, so that one blemish cannot outweigh the colour.
 * @param {number[]} look
 * @param {number[]} centre
 * @param {number[]} spread
 */
function misfit(look, centre, spread) {
  let product = 1;
  for (let part = 0; part < look.length; part++) product *= 1 + ((look[part] - centre[part]) / spread[part]) ** 2 / 4;
  return 2.5 * Math.log(product);
}

/**
 * @param {string} word
 * @param {number[][]} members The looks of all that is now taken to be this.
 * @param {number[][]} examples Those of them that are known.
 * @param {number} total How many hexes have been given a word, or 0 if only the known ones have.
 * @returns {Model}
 */
function modelOf(word, members, examples, total) {
  const column = (/** @type {number[][]} */ looks, /** @type {number} */ part) => looks.map((look) => look[part]);
  // What is drawn on a hex is held to the examples, or a rare word would drift and take over part of a common one.
  const centre = FLOORS.map((_, part) =>
    part < COLOURS
      ? median(column(members, part))
      : mean([members, examples].map((some) => median(column(some, part)))),
  );
  const spread = FLOORS.map((floor, part) => {
    const seen = 1.5 * median(column(members, part).map((value) => Math.abs(value - centre[part])));
    return total ? Math.max(floor, (seen * members.length + OPENING[part] * 2) / (members.length + 2)) : OPENING[part];
  });
  const rarity = spread.reduce((sum, one) => sum + Math.log(one), total ? 0.5 * Math.log(total / members.length) : 0);
  return { word, centre, spread, rarity, examples: examples.slice(-MOST_EXAMPLES) };
}

/**
 * How much the light adds to each hex's colours: a local mean of how hexes differ from what their word would be.
 * @param {Mesh} mesh
 * @param {[number, number[]][]} differences
 * @param {number} reach In lamps.
 */
function lighting({ bounds: [left, top, width, height], centres }, differences, reach) {
  const spots = centres.map(([x, y]) => [((x - left) / width) * (LAMPS - 1), ((y - top) / height) * (LAMPS - 1)]);
  const lamps = Array.from({ length: LAMPS * LAMPS }, (_, index) => [index % LAMPS, Math.floor(index / LAMPS)]);
  const sums = lamps.map(() => [0, 0, 0, 0]);
  for (const [hex, difference] of differences) {
    const sum = sums[Math.round(spots[hex][1]) * LAMPS + Math.round(spots[hex][0])];
    [...difference, 1].forEach((value, part) => (sum[part] += value));
  }
  const field = lamps.map(([x, y]) => {
    const total = [0, 0, 0, 0.3];
    lamps.forEach(([otherX, otherY], index) => {
      const weight = Math.exp(-((x - otherX) ** 2 + (y - otherY) ** 2) / (2 * reach ** 2));
      sums[index].forEach((value, part) => (total[part] += weight * value));
    });
    return total.slice(0, COLOURS).map((value) => value / total[COLOURS]);
  });
  return spots.map(([x, y]) => {
    const [at, east, south] = [Math.floor(y) * LAMPS + Math.floor(x), x % 1, y % 1];
    const along = (/** @type {number} */ from, /** @type {number} */ part) =>
      field[from][part] * (1 - east) + field[from + 1][part] * east;
    return field[at].map((_, part) => along(at, part) * (1 - south) + along(at + LAMPS, part) * south);
  });
}

/**
 * Alternates between giving each hex its likeliest word, and learning from that what each word looks like and how the
 * light falls. The least sure proposals come first.
 * @param {(number[] | null)[]} looks
 * @param {Mesh} mesh
 * @param {Map<number, string>} known
 * @returns {Proposal[]}
 */
export function propose(looks, mesh, known) {
  const seen = mesh.all.filter((hex) => looks[hex]);
  const [taught, open] = [true, false].map((is) => seen.filter((hex) => known.has(hex) === is));
  const [even, words] = [
    looks.map((look) => [...(look ?? [])]),
    new Map(taught.map((hex) => [hex, known.get(hex) ?? ""])),
  ];
  /** @type {Proposal[]} */
  let proposals = [];
  for (let round = 0; round < ROUNDS && taught.length; round++) {
    const learn = () =>
      [...Map.groupBy(words.keys(), (hex) => words.get(hex) ?? "")].map(([word, hexes]) => {
        const [members, examples] = [hexes, hexes.filter((hex) => known.has(hex))].map((some) =>
          some.map((hex) => even[hex]),
        );
        return modelOf(word, members, examples, round && words.size);
      });
    const centres = new Map(learn().map(({ word, centre }) => [word, centre]));
    const differences = [...words].map(([hex, word]) => {
      const most = (/** @type {number} */ part) => 2 * OPENING[part];
      const off = (centres.get(word) ?? []).slice(0, COLOURS).map((value, part) => even[hex][part] - value);
      const held = off.map((value, part) => Math.max(-most(part), Math.min(most(part), value)));
      return /** @type {[number, number[]]} */ ([hex, held]);
    });
    const light = lighting(mesh, differences, Math.max(1, 3 - round / 2));
    for (const hex of seen) light[hex].forEach((value, part) => (even[hex][part] -= value));
    const models = learn();
    proposals = open.map((hex) => likeliest(hex, even[hex], models));
    for (const { hex, word } of proposals) words.set(hex, word);
  }
  // The allowance for light would pass off a large patch of another colour, such as a printed key, as lit ground.
  const examples = Map.groupBy(taught, (hex) => known.get(hex));
  const hues = looks.map((look) => look?.slice(1, COLOURS) ?? []);
  for (const one of proposals) {
    const apart = (/** @type {number} */ other) => Math.hypot(...hues[one.hex].map((hue, at) => hue - hues[other][at]));
    const tint = Math.min(...(examples.get(one.word) ?? []).map(apart));
    one.sureness = Math.min(one.sureness, MISFIT * (1 - tint / TINT));
  }
  return proposals.sort((one, other) => one.sureness - other.sureness);
}

/**
 * A hex may also resemble one example, since a word may have several looks, as the sea has beside the map's key.
 * @param {number} hex
 * @param {number[]} look
 * @param {Model[]} models
 * @returns {Proposal}
 */
function likeliest(hex, look, models) {
  const costs = models.map(({ word, centre, spread, rarity, examples }) => {
    let off = misfit(look, centre, spread);
    for (const example of off > MARGIN ? examples : []) off = Math.min(off, MARGIN + misfit(look, example, spread));
    return { word, off, cost: off + rarity };
  });
  const [best, next] = costs.sort((one, other) => one.cost - other.cost);
  const margin = next ? next.cost - best.cost : Infinity;
  return { hex, word: best.word, sureness: Math.min(margin - MARGIN, MISFIT - best.off) };
}
