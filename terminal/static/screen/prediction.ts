// Predictive echo: paints typed characters in a layer over the true screen, which it never alters.
import type { IBufferCell, Terminal } from "@xterm/xterm";
import { paletteColour } from "../base/ansi";
import { byId, el, fill } from "../base/dom";
import { preferences } from "../base/preferences";
import type { Link } from "../link/link";
import type { Outbox } from "../link/outbox";
import { BACKSPACE, Guesses, type Line } from "./guesses";
import type { Input } from "./input";
import type { Layout } from "./layout";
import { rowText } from "./terminal";

const GRACE_MS = 150; // a TUI on a Raspberry Pi takes longer to echo than the server waits
const HALF_DRAWN_MS = 40; // a frame may arrive in two pieces
const EDGE = 2; // nobody knows how a program wraps

export function predictEcho(
  term: Terminal,
  link: Link,
  outbox: Outbox,
  input: Input,
  layout: Layout,
): void {
  const guesses = new Guesses();
  const layer = el("div", { id: "guess", class: "text", "aria-hidden": "true" });
  byId("screen").append(layer);
  let doubt = 0;
  let floor = 0; // the leftmost column that typing has been seen in

  const line = (): Line => {
    const { cursorX, cursorY } = term.buffer.active;
    const left = rowText(term, cursorY, cursorX);
    const right = rowText(term, cursorY).slice(left.length);
    return { left: left.replaceAll("\u00a0", " "), right };
  };

  const paint = () => {
    const wanted =
      preferences.prediction === "auto" ? outbox.slow : preferences.prediction === "always";
    const keys = wanted && link.connected && !doubt ? guesses.visible : [];
    const { cursorX, cursorY } = term.buffer.active;
    const cell = term.buffer.active.getLine(cursorY)?.getCell(cursorX);
    const midLine = /^ ?\S/.test(line().right) && !cell?.isDim();
    if (!keys.length || !cell || midLine) return void (layer.firstChild && fill(layer));
    let start = cursorX;
    let text = "";
    for (const key of keys) {
      if (key !== BACKSPACE) text += key;
      else if (text) text = text.slice(0, -1);
      else if (start > floor) start--;
    }
    text = text.slice(0, Math.max(0, term.cols - EDGE - start));
    const { width, height } = layout.geometry.cell;
    layer.style.cssText = `left:${start * width}px;top:${cursorY * height}px;background:${background(cell)}`;
    const erased = " ".repeat(Math.max(0, cursorX - start - text.length));
    fill(layer, text, el("span", { class: "cursor" }, " "), erased);
  };

  const lose = () => {
    clearTimeout(doubt);
    doubt = 0;
    guesses.lost(line());
    floor = Math.min(term.buffer.active.cursorX, promptEnd(line().left));
  };

  input.sent.listen(({ number, keys }) => {
    guesses.typed(number, keys);
    paint();
  });
  term.onWriteParsed(() => {
    if (guesses.saw(line())) {
      clearTimeout(doubt);
      doubt = 0;
    } else {
      doubt ||= setTimeout(lose, HALF_DRAWN_MS);
    }
  });
  term.onRender(paint); // in the frame that draws the echo, so that nothing flickers
  link.settled.listen((number) =>
    setTimeout(() => {
      guesses.expire(number);
      paint();
    }, GRACE_MS),
  );
  link.greeted.listen(() => guesses.expire(Number.POSITIVE_INFINITY));
  link.changed.listen(paint);
}

/** Backspace must not seem to eat the prompt. */
function promptEnd(left: string): number {
  return /^.*?[$#%>›❯:] /.exec(left)?.[0].length ?? left.length;
}

function background(cell: IBufferCell): string {
  if (cell.isBgDefault()) return "var(--background)";
  const colour = cell.getBgColor();
  return cell.isBgRGB() ? `#${colour.toString(16).padStart(6, "0")}` : paletteColour(colour);
}
