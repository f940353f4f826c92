// Wheel, finger and keys on the live screen. The browser scrolls a history that is all there.
import type { Terminal } from "@xterm/xterm";
import { byId } from "../base/dom";
import type { Input } from "../screen/input";
import type { Layout } from "../screen/layout";
import type { Scrollback } from "./scrollback";

const SLOP_PX = 8;
const LONG_PRESS_MS = 450;
const GLIDE_MS = 325; // how quickly a flick dies away, as in the phones' own lists
const RESTING_SPEED = 0.02; // px a ms
const PAUSE_MS = 100; // a finger that rested this long is not flicking

export function followGestures(
  term: Terminal,
  history: Scrollback,
  input: Input,
  layout: Layout,
): void {
  const rowHeight = () => layout.geometry.cell.height;
  byId("stage").addEventListener(
    "wheel",
    (event) => {
      // Chromium aims a wheel's animation from the top, so text added above would throw it off.
      const browserScrolls = !history.mayGrow && (event.target as Element).closest("#history");
      if (history.programScrolls || browserScrolls) return;
      event.stopPropagation();
      if (event.ctrlKey) return; // the browser zooms
      event.preventDefault();
      history.scrollBy(event.deltaY * (event.deltaMode ? rowHeight() : 1));
    },
    { capture: true, passive: false },
  );

  input.sent.listen(() => history.close());
  input.shortcuts.push(({ key, shiftKey, ctrlKey, metaKey }) => {
    if (key === "Escape" && history.isOpen) history.close();
    else if (shiftKey && key === "PageUp") history.page(-1);
    else if (shiftKey && key === "PageDown") history.page(1);
    else if (shiftKey && (ctrlKey || metaKey) && key.toLowerCase() === "f") history.search();
    else return false;
    return true;
  });

  let unspent = 0;
  followFinger(history, (pixels, { x: clientX, y: clientY }) => {
    if (!history.programScrolls) return history.scrollBy(pixels);
    // xterm.js turns each wheel step into whatever the program has asked for.
    for (
      unspent += pixels;
      Math.abs(unspent) >= rowHeight();
      unspent -= Math.sign(unspent) * rowHeight()
    ) {
      const step = { deltaY: Math.sign(unspent), deltaMode: WheelEvent.DOM_DELTA_LINE };
      term.element?.dispatchEvent(
        new WheelEvent("wheel", { ...step, clientX, clientY, cancelable: true }),
      );
    }
  });
}

type Point = { x: number; y: number };

function followFinger(history: Scrollback, scroll: (pixels: number, at: Point) => void): void {
  const stage = byId("stage");
  let finger: (Point & { id: number; time: number; dragging: boolean }) | undefined;
  let speed = 0;
  let press = 0;
  let glide = 0;

  addEventListener("pointerdown", (event) => {
    cancelAnimationFrame(glide);
    clearTimeout(press);
    finger = undefined;
    const onScreen = event.target === stage || byId("screen").contains(event.target as Node);
    if (event.pointerType !== "touch" || !event.isPrimary || !onScreen) return;
    stage.setPointerCapture(event.pointerId); // the row under the finger may be redrawn
    const at = { x: event.clientX, y: event.clientY };
    finger = { ...at, id: event.pointerId, time: event.timeStamp, dragging: false };
    speed = 0;
    press = setTimeout(() => history.select(at), LONG_PRESS_MS);
  });

  stage.addEventListener("pointermove", ({ pointerId, clientY, timeStamp }) => {
    if (finger?.id !== pointerId) return;
    const pixels = finger.y - clientY;
    if (!finger.dragging && Math.abs(pixels) < SLOP_PX) return;
    clearTimeout(press);
    speed = 0.4 * speed + (0.6 * pixels) / Math.max(1, timeStamp - finger.time);
    Object.assign(finger, { y: clientY, time: timeStamp, dragging: true });
    scroll(pixels, finger);
  });

  stage.addEventListener("pointercancel", () => clearTimeout(press));
  stage.addEventListener("pointerup", ({ timeStamp }) => {
    clearTimeout(press);
    const at = finger;
    finger = undefined;
    if (!at?.dragging || timeStamp - at.time > PAUSE_MS) return;
    let last = performance.now();
    const step = () => {
      const elapsed = performance.now() - last;
      last += elapsed;
      const kept = Math.exp(-elapsed / GLIDE_MS);
      scroll(speed * GLIDE_MS * (1 - kept), at);
      speed *= kept;
      if (Math.abs(speed) > RESTING_SPEED) glide = requestAnimationFrame(step);
    };
    glide = requestAnimationFrame(step);
  });
}
