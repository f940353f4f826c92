// How many cells fit. Worked out without xterm.js, so that the socket can open before it loads.
import { byId } from "./dom";
import { preferences } from "./preferences";

const MARGIN_X = 6 + 8; // the right one leaves room for the history's scroll bar
const MARGIN_Y = 4;
const MESSAGE_HEIGHT = 44;
export const LINE_HEIGHT = 1.1;

/** Cells are a whole number of device pixels wide, as WebGL draws them, whichever renderer runs. */
export function measureCell(wantedSize: number) {
  const fontFamily = getComputedStyle(document.documentElement).getPropertyValue("--mono");
  const canvas = document.createElement("canvas").getContext("2d") as CanvasRenderingContext2D;
  const measure = (size: number) => {
    canvas.font = `${size}px ${fontFamily}`;
    return canvas.measureText("W");
  };
  const natural = measure(wantedSize).width * devicePixelRatio;
  const fontSize = Math.ceil((wantedSize * 64 * Math.round(natural)) / natural) / 64;
  const { width, fontBoundingBoxAscent, fontBoundingBoxDescent } = measure(fontSize);
  const glyphHeight = Math.ceil(
    (fontBoundingBoxAscent + fontBoundingBoxDescent) * devicePixelRatio,
  );
  const height = Math.floor(glyphHeight * LINE_HEIGHT) / devicePixelRatio;
  return { fontFamily, fontSize, width, height };
}

/**
 * The grid for a page of this height, with only the header and the resting bar taken away.
 * Whatever else comes and goes covers the terminal instead: a resize makes agents repaint history.
 */
export function applyGeometry(pageHeight: number) {
  const cell = measureCell(preferences.fontSize);
  const root = document.documentElement.style;
  root.setProperty("--font-size", `${cell.fontSize}px`);
  root.setProperty("--cell-height", `${cell.height}px`);
  const padding = getComputedStyle(byId("app"));
  const growth = byId("message").offsetHeight - MESSAGE_HEIGHT;
  const taken =
    Number.parseFloat(padding.paddingTop) +
    Number.parseFloat(padding.paddingBottom) +
    Number.parseFloat(getComputedStyle(byId("header")).height) +
    (preferences.bar ? byId("bar").offsetHeight - growth : 0);
  const fit = (room: number, size: number, least: number, most: number) =>
    Math.max(least, Math.min(most, Math.floor(room / size)));
  return {
    cell,
    cols: fit(byId("stage").clientWidth - MARGIN_X, cell.width, 20, 1000),
    rows: fit(pageHeight - taken - MARGIN_Y, cell.height, 5, 500),
  };
}
export type Geometry = ReturnType<typeof applyGeometry>;
