// tmux's history, laid over the live screen. Its tail is fetched ahead, so it opens at once.
import type { Terminal } from "@xterm/xterm";
import { copy } from "../base/clipboard";
import { button, byId, el, isTouch, keepFocus } from "../base/dom";
import { icon } from "../base/icons";
import { toast } from "../base/notices";
import { recolour, themeFor } from "../base/recolour";
import type { Link } from "../link/link";
import type { Outbox } from "../link/outbox";
import type { Layout } from "../screen/layout";
import { EVERYTHING, extend, fetchHistory, type History } from "./fetch";
import { TextView } from "./text-view";

const TAIL_ROWS = 150;
const FIRST_ROWS = 1000; // on a slow link; the rest comes when the user has gone this far:
const DEEP_ROWS = 200;
const QUIET_MS = 300;
const REFRESH_MS = 1000;
const ECHO_BYTES = 100; // less than this, with no new line, is typing

export class Scrollback {
  private readonly view = new TextView("History");
  private readonly element: HTMLElement;
  private tail: History | undefined;
  private shown: History | undefined;
  private loading = false;
  private opening = 0;
  private quiet = 0;
  private refresh = 0;
  /** How far up the user has asked to be, which may be more than has arrived. */
  private owed = 0;
  private movedUp = false;

  constructor(
    private readonly term: Terminal,
    private readonly link: Link,
    private readonly outbox: Outbox,
    private readonly layout: Layout,
  ) {
    const back = button([icon("down"), "Back to live"], () => this.close(), {
      class: "floating primary",
    });
    this.element = el(
      "div",
      { id: "history", hidden: "" },
      this.view.searchBar,
      this.view.scroller,
      back,
    );
    keepFocus(this.element);
    byId("stage").append(this.element);
    this.view.scroller.addEventListener("scroll", () => this.scrolled());
    this.element.addEventListener("keydown", (event) => this.keyDown(event));
    this.view.scroller.addEventListener("mousedown", () => {
      addEventListener("mouseup", () => this.selection() && copy(this.selection()), { once: true });
    });
    link.output.listen((bytes) => {
      if (bytes.length > ECHO_BYTES || bytes.includes(10) || this.tail?.alternate)
        this.prefetchSoon();
      if (this.isOpen) this.refreshSoon();
    });
    term.onResize(() => this.shown && !this.selection() && this.show(this.shown));
    link.changed.listen(() => {
      if (this.shown && this.shown.window !== link.state.view) this.close();
    });
  }

  get isOpen(): boolean {
    return !this.element.hidden;
  }

  /** Whether the program in the pane should get the wheel. */
  get programScrolls(): boolean {
    const fullScreen = this.tail?.window === this.link.state.view && this.tail.alternate;
    return !this.isOpen && (fullScreen || this.term.modes.mouseTrackingMode !== "none");
  }

  /** Whether more text may yet be added above what shows. */
  get mayGrow(): boolean {
    return this.loading || !this.shown?.complete;
  }

  /** Negative is up. */
  scrollBy(pixels: number): void {
    if (!this.isOpen && (pixels >= 0 || !this.open())) return;
    const { scroller } = this.view;
    const wanted = scroller.scrollTop - this.owed + pixels;
    scroller.scrollTop = wanted;
    this.owed = this.mayGrow ? Math.max(0, Math.round(scroller.scrollTop - wanted)) : 0;
    if (pixels > 0 && wanted >= 0) this.reachedBottom();
  }

  page(direction: 1 | -1): void {
    if (this.programScrolls) this.term.input(direction < 0 ? "\x1b[5~" : "\x1b[6~");
    else this.scrollBy(direction * byId("stage").clientHeight * 0.9);
  }

  search(): void {
    this.open(true);
    this.view.searchBar.hidden = false;
    this.view.searchBox.focus();
    this.load(EVERYTHING);
  }

  /** Real text in place of the screen, so that the browser's own selection handles work. */
  select(at?: { x: number; y: number }): void {
    this.open(true);
    const caret = at && caretAt(at.x, at.y);
    const selection = getSelection();
    if (!caret || !selection) return toast(isTouch ? "Press and hold to select" : "Drag to select");
    selection.collapse(...caret);
    selection.modify("move", "backward", "word");
    selection.modify("extend", "forward", "word");
  }

  close(): void {
    if (!this.isOpen) return;
    const hadFocus = this.element.contains(document.activeElement);
    this.element.hidden = true;
    this.opening++;
    clearTimeout(this.refresh);
    this.refresh = 0;
    this.shown = undefined;
    this.loading = false;
    this.view.clear();
    if (hadFocus && !isTouch) this.term.focus();
  }

  private open(evenIfEmpty = false): boolean {
    if (this.isOpen) return true;
    const tail = this.tail?.window === this.link.state.view ? this.tail : undefined;
    if (!evenIfEmpty && !this.quiet && tail?.size === 0 && !byId("screen").style.transform)
      return false;
    this.element.hidden = false;
    this.view.searchBar.hidden = true;
    this.movedUp = false;
    this.owed = 0;
    this.view.scroller.scrollTop = 0;
    if (tail) this.show(tail);
    if (this.quiet || !tail?.complete) this.load(this.outbox.slow ? FIRST_ROWS : EVERYTHING, true);
    return true;
  }

  /** Keeps the reader's place, given how many rows were `added` below it. */
  private show(history: History, added = 0): void {
    const { cell, cols, rows } = this.layout.geometry;
    const { scroller, content } = this.view;
    const place = scroller.scrollTop - this.owed - (this.movedUp ? added * cell.height : 0);
    const room = Math.min(history.cols, cols); // another viewer may have set a wider size
    const below = Math.max(
      0,
      byId("stage").clientHeight - byId("screen").offsetTop - rows * cell.height,
    );
    content.style.cssText = `width:${room + 0.5}ch;padding-bottom:${below}px`;
    this.view.show(recolour(history.text, themeFor(this.link)), history.cols, room, () => {
      if (scroller.scrollTop !== place) scroller.scrollTop = place;
      this.owed = history.complete ? 0 : Math.max(0, Math.round(scroller.scrollTop - place));
    });
    this.shown = history;
  }

  /** `first` replaces a tail that may be stale; later loads keep the reader's place. */
  private async load(rows: number, first = false): Promise<void> {
    if (this.loading || (!first && this.shown?.complete)) return;
    await this.update(() => fetchHistory(this.link.state.view, rows), first);
  }

  /** While output arrives, add it to what shows. Mostly its tail is enough for that. */
  private refreshSoon(): void {
    this.refresh ||= setTimeout(() => {
      this.refresh = 0;
      const { shown } = this;
      if (this.loading || !shown || document.hidden) return this.refreshSoon();
      this.update(async () => {
        for (const rows of [TAIL_ROWS, FIRST_ROWS]) {
          const history = extend(shown, await fetchHistory(shown.window, rows));
          if (history) return history;
        }
        return fetchHistory(shown.window, EVERYTHING);
      });
    }, REFRESH_MS);
  }

  private async update(fetch: () => Promise<History>, first = false): Promise<void> {
    const { opening } = this;
    this.loading = true;
    const history = await fetch().catch((error) => toast(error.message));
    while (this.selection() && opening === this.opening) {
      await new Promise((changed) =>
        document.addEventListener("selectionchange", changed, { once: true }),
      );
    }
    if (opening !== this.opening) return;
    this.loading = false;
    if (!history) return this.shown ? undefined : this.close();
    const isSameWidth = !first && history.cols === this.shown?.cols;
    const added = isSameWidth ? Math.max(0, history.size - (this.shown?.size ?? 0)) : 0;
    this.show(history, added);
    if (!this.view.searchBar.hidden) this.load(EVERYTHING);
    else this.scrolled();
  }

  private scrolled(): void {
    if (!this.isOpen) return;
    const { scrollTop, scrollHeight, clientHeight } = this.view.scroller;
    const rowsUp = -scrollTop / this.layout.geometry.cell.height;
    const isNearTop = scrollHeight + scrollTop < 2 * clientHeight;
    if (rowsUp > DEEP_ROWS || isNearTop) this.load(EVERYTHING);
    if (rowsUp > 0.1) this.movedUp = true;
    else if (this.movedUp) this.reachedBottom();
  }

  private reachedBottom(): void {
    if (this.view.searchBar.hidden && !this.selection()) this.close();
  }

  private keyDown(event: KeyboardEvent): void {
    const typing = event.key.length === 1 && !event.ctrlKey && !event.metaKey;
    if (event.key === "Escape" || (typing && event.target === this.view.scroller)) this.close();
  }

  private selection(): string {
    const selection = getSelection();
    return selection && this.view.content.contains(selection.anchorNode)
      ? selection.toString()
      : "";
  }

  private prefetchSoon(): void {
    clearTimeout(this.quiet);
    const timer = setTimeout(async () => {
      if (document.hidden) return;
      this.tail = await fetchHistory(this.link.state.view, TAIL_ROWS).catch(() => this.tail);
      if (this.quiet === timer) this.quiet = 0;
    }, QUIET_MS);
    this.quiet = timer;
  }
}

/** Safari has the standard call only from 26.2, and Firefox lacks the other. */
function caretAt(x: number, y: number): [Node, number] | undefined {
  const range = document.caretRangeFromPoint?.(x, y);
  if (range) return [range.startContainer, range.startOffset];
  const position = document.caretPositionFromPoint?.(x, y);
  return position ? [position.offsetNode, position.offset] : undefined;
}
