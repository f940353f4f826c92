// Keeps the page inside what is visible, and the pty's size steady while a keyboard comes and goes.
import type { Terminal } from "@xterm/xterm";
import { button, byId, isTouch } from "../base/dom";
import { applyGeometry, type Geometry } from "../base/geometry";
import { preferencesChanged } from "../base/preferences";
import { fullHeight } from "../base/title-bar";
import type { Link } from "../link/link";
import { lastUsedRow } from "./terminal";

const RESIZE_MS = 120; // agents repaint their whole history for each size
const KEYBOARD_MS = 700; // longer than a keyboard takes to slide away
const CRAMPED_HEIGHT = 260;

/** A frame's own visual viewport ignores the keyboard; the top window's does not. */
function outermostWindow(): Window {
  let outer: Window = window;
  while (outer.frameElement) outer = outer.parent;
  return outer;
}

export class Layout {
  private resting = { width: innerWidth, height: fullHeight() };
  private timer = 0;
  private covered = false;

  constructor(
    private readonly term: Terminal,
    private readonly link: Link,
    public geometry: Geometry,
  ) {
    const viewport = outermostWindow().visualViewport;
    const gone = new AbortController(); // the top window outlives this frame
    addEventListener("pagehide", ({ persisted }) => persisted || gone.abort());
    for (const event of ["resize", "scroll"]) {
      viewport?.addEventListener(event, () => this.avoidKeyboard(), { signal: gone.signal });
    }
    addEventListener("resize", () => {
      this.avoidKeyboard();
      this.refitSoon();
    });
    preferencesChanged.listen(() => queueMicrotask(() => this.refit())); // after the bar has moved
    new ResizeObserver(() => this.keepInSight()).observe(byId("stage"));
    term.onRender(() => this.covered && this.keepInSight());
    this.offerFit();
    this.avoidKeyboard();
    link.resize(geometry.cols, geometry.rows);
  }

  refit(): void {
    const typing = document.activeElement?.matches("textarea, input");
    if (!(isTouch && typing && this.onlyShorter())) {
      this.resting = { width: innerWidth, height: innerHeight };
    }
    if (!innerWidth || !innerHeight) return; // the frame is hidden
    this.geometry = applyGeometry(this.resting.height);
    const { cols, rows, cell } = this.geometry;
    this.term.options.fontSize = cell.fontSize;
    this.term.resize(cols, rows);
    this.link.resize(cols, rows);
    this.keepInSight();
  }

  private onlyShorter(): boolean {
    return innerWidth === this.resting.width && innerHeight < this.resting.height;
  }

  private refitSoon(): void {
    clearTimeout(this.timer);
    this.timer = setTimeout(
      () => this.refit(),
      isTouch && this.onlyShorter() ? KEYBOARD_MS : RESIZE_MS,
    );
  }

  private avoidKeyboard(): void {
    const viewport = outermostWindow().visualViewport;
    if (!viewport) return;
    let frameTop = 0;
    for (let inner: Window = window; inner.frameElement; inner = inner.parent) {
      frameTop += inner.frameElement.getBoundingClientRect().top + inner.frameElement.clientTop;
    }
    const zoomed = viewport.scale > 1.01;
    const top = zoomed ? 0 : Math.max(0, viewport.offsetTop - frameTop);
    const bottom = zoomed
      ? 0
      : Math.max(0, frameTop + innerHeight - viewport.offsetTop - viewport.height);
    const root = document.documentElement.style;
    root.setProperty("--covered-top", `${Math.round(top)}px`);
    root.setProperty("--covered-bottom", `${Math.round(bottom)}px`);
    byId("header").hidden = isTouch && innerHeight - top - bottom < CRAMPED_HEIGHT;
  }

  /** Where less than the whole terminal shows, slides it up to the prompt. */
  private keepInSight(): void {
    const { height } = this.geometry.cell;
    const room = byId("stage").clientHeight - byId("screen").offsetTop;
    this.covered = room < Math.floor(this.term.rows * height);
    const { cursorY } = this.term.buffer.active;
    const needed = (Math.max(lastUsedRow(this.term), cursorY) + 1) * height;
    const shift = this.covered ? Math.max(0, Math.min(needed - room, cursorY * height)) : 0;
    byId("screen").style.transform = shift ? `translateY(${-Math.round(shift)}px)` : "";
  }

  private offerFit(): void {
    const claim = () => this.link.ask({ type: "claim" });
    const offer = button("Fit to this screen", claim, { class: "floating primary", hidden: "" });
    byId("stage").append(offer);
    let timer = 0;
    const update = () => {
      clearTimeout(timer);
      const size = this.link.window;
      if (!size || (size.cols === this.term.cols && size.rows === this.term.rows))
        offer.hidden = true;
      else timer = setTimeout(() => offer.removeAttribute("hidden"), 1000); // our own resize may be under way
    };
    this.link.changed.listen(update);
    this.term.onResize(update);
  }
}
