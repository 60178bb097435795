// Lays a picture of the printed map under the grid, from a few hexes whose places on the picture are known.

/** @import { Point } from "./geometry.js" */
/** @typedef {(point: Point) => Point} Projection From the map's drawing to the picture's pixels. */
/** @typedef {{ canvas: HTMLCanvasElement, width: number, height: number }} Decoded The canvas may be smaller. */

/** The most pixels that a canvas is given. Some browsers allow few more. */
const MOST_PIXELS = 12e6;
/** How firmly the fit is held to a plain scale and turn. It decides only what the known hexes leave open. */
const [AGAINST_STRETCH, AGAINST_PERSPECTIVE] = [0.003, 0.01];

/**
 * Gauss-Jordan elimination, which needs no pivoting for normal equations.
 * @param {number[][]} rows Each is the coefficients of an equation, and then its right side.
 */
function leastSquares(rows) {
  const size = rows[0].length - 1;
  const dot = (/** @type {number} */ i, /** @type {number} */ j) => rows.reduce((sum, row) => sum + row[i] * row[j], 0);
  let normal = Array.from({ length: size }, (_, i) => rows[0].map((_, j) => dot(i, j)));
  for (let i = 0; i < size; i++) {
    const pivot = normal[i].map((value) => value / normal[i][i]);
    normal = normal.map((row, k) => (k === i ? pivot : row.map((value, j) => value - row[i] * pivot[j])));
  }
  return normal.map((row) => row[size]);
}

/** @param {Point[]} points Their middle, and their mean distance from it. */
function frame(points) {
  const [x, y] = [0, 1].map((axis) => points.reduce((sum, point) => sum + point[axis], 0) / points.length);
  return [x, y, points.reduce((sum, point) => sum + Math.hypot(point[0] - x, point[1] - y), 0) / points.length];
}

/**
 * The homography that best takes the first of each pair to the second. Two pairs give a scale and a turn, three allow
 * for stretching, and four or more for perspective.
 * @param {[Point, Point][]} pairs
 * @returns {Projection | null}
 */
export function projection(pairs) {
  if (pairs.length < 2) return null;
  const [[x0, y0, from], [u0, v0, to]] = [0, 1].map((side) => frame(pairs.map((pair) => pair[side])));
  if (!from || !to) return null;
  const known = pairs.map(([[x, y], [u, v]]) => [(x - x0) / from, (y - y0) / from, (u - u0) / to, (v - v0) / to]);
  const [cos, sin] = leastSquares(
    known.flatMap(([x, y, u, v]) => [
      [x, -y, u],
      [y, x, v],
    ]),
  );
  const plain = [cos, -sin, 0, sin, cos, 0, 0, 0];
  const leanings = plain.map((value, index) => {
    const weight = index < 6 ? AGAINST_STRETCH : pairs.length < 4 ? 100 : AGAINST_PERSPECTIVE;
    return [...plain.map((_, other) => (other === index ? weight : 0)), weight * value];
  });
  const equations = known.flatMap(([x, y, u, v]) => [
    [x, y, 1, 0, 0, 0, -x * u, -y * u, u],
    [0, 0, 0, x, y, 1, -x * v, -y * v, v],
  ]);
  const [a, b, c, d, e, f, g, h] = leastSquares([...equations, ...leanings]);
  return (point) => {
    const x = (point[0] - x0) / from;
    const y = (point[1] - y0) / from;
    const scale = to / (g * x + h * y + 1);
    return [u0 + (a * x + b * y + c) * scale, v0 + (d * x + e * y + f) * scale];
  };
}

/**
 * Hexes that the map does not have are left out.
 * @param {Record<string, number[]>} pixels
 * @param {(label: string) => Point | undefined} centreOf
 */
export const pairsOf = (pixels, centreOf) =>
  Object.entries(pixels).flatMap(([label, [x, y]]) => {
    const centre = centreOf(label);
    return centre ? [/** @type {[Point, Point]} */ ([centre, [x, y]])] : [];
  });

/** @param {HTMLCanvasElement} canvas */
export const contextOf = (canvas) => /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));

/**
 * @param {number} width
 * @param {number} height
 */
const canvasOf = (width, height) =>
  Object.assign(document.createElement("canvas"), { width: Math.ceil(width), height: Math.ceil(height) });

/**
 * Null if the browser cannot read it.
 * @param {Blob} file
 * @returns {Promise<Decoded | null>}
 */
export async function decode(file) {
  const bitmap = await createImageBitmap(file).catch(() => null);
  if (!bitmap) return null;
  const { width, height } = bitmap;
  const shrink = Math.min(1, Math.sqrt(MOST_PIXELS / (width * height)));
  const canvas = canvasOf(width * shrink, height * shrink);
  const context = Object.assign(contextOf(canvas), { fillStyle: "#fff", imageSmoothingQuality: "high" });
  context.fillRect(0, 0, canvas.width, canvas.height);
  context.drawImage(bitmap, 0, 0, canvas.width, canvas.height);
  bitmap.close();
  return { canvas, width, height };
}

/**
 * The picture as it would be from straight above, cut to the map's bounds. It is clear where the picture does not reach.
 * @param {Decoded} picture
 * @param {Projection} project
 * @param {number[]} bounds Left, top, width and height.
 */
export function straightened({ canvas: source, width: fullWidth }, project, [left, top, width, height]) {
  const [shrink, wide, high] = [source.width / fullWidth, source.width, source.height];
  const [middle, beside] = [0, 1].map((step) => project([left + width / 2 + step, top + height / 2]));
  const own = shrink * Math.hypot(beside[0] - middle[0], beside[1] - middle[1]);
  const scale = Math.min(Math.max(own || 1, 0.5), 2.5, Math.sqrt(MOST_PIXELS / (width * height)));
  const canvas = canvasOf(width * scale, height * scale);
  const from = contextOf(source).getImageData(0, 0, wide, high).data;
  const image = new ImageData(canvas.width, canvas.height);
  const [to, across, down] = [image.data, width / image.width, height / image.height];
  for (let row = 0, at = 0; row < image.height; row++) {
    for (let column = 0; column < image.width; column++, at += 4) {
      const pixel = project([left + (column + 0.5) * across, top + (row + 0.5) * down]);
      const u = pixel[0] * shrink - 0.5;
      const v = pixel[1] * shrink - 0.5;
      if (!(u >= 0 && v >= 0 && u < wide - 1 && v < high - 1)) continue;
      const east = u - (u | 0);
      const south = v - (v | 0);
      for (let part = 0, above = 4 * ((v | 0) * wide + (u | 0)); part < 3; part++, above++) {
        const below = above + 4 * wide;
        const upper = from[above] + (from[above + 4] - from[above]) * east;
        to[at + part] = upper + (from[below] + (from[below + 4] - from[below]) * east - upper) * south;
      }
      to[at + 3] = 255;
    }
  }
  contextOf(canvas).putImageData(image, 0, 0);
  return canvas;
}
