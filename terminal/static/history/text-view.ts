// Long terminal text as real, selectable, searchable text. Blocks are laid out as they come near.
import { findAddresses } from "../base/addresses";
import { plain, type Style, scan, styled } from "../base/ansi";
import { addStyles, el, fill } from "../base/dom";
import { iconButton } from "../base/icons";
import css from "./history.css";
import { findPhrase, type Span } from "./search";

const BLOCK_LINES = 100;
const CONTEXT_LINES = 30; // an address may begin in the block before

interface Block {
  element: HTMLElement;
  raw: string;
  text: string;
  /** Of its text in the whole. */
  offset: number;
}

addStyles(css);

export class TextView {
  /** Its origin is at the bottom, so text added above does not move what shows. */
  readonly scroller: HTMLElement;
  readonly content = el("div", { class: "text" });
  readonly searchBox = el("input", {
    type: "search",
    placeholder: "Search",
    "aria-label": "Search",
  });
  readonly searchBar: HTMLElement;
  private readonly tally = el("span", { class: "muted", role: "status" });
  private readonly nearby: IntersectionObserver;
  private blocks: Block[] = [];
  private cols = 80;
  private matches: Span[] = [];
  private match: Span | undefined;

  constructor(label: string) {
    const attributes = { class: "scroller", tabindex: "0", role: "region", "aria-label": label };
    this.scroller = el("div", attributes, this.content);
    this.nearby = new IntersectionObserver(
      (entries) => {
        const near = entries.filter((entry) => entry.isIntersecting).map(({ target }) => target);
        this.reveal((element) => near.includes(element));
      },
      { root: this.scroller, rootMargin: "150% 0px" },
    );
    this.searchBar = el(
      "div",
      { class: "search", role: "search" },
      this.searchBox,
      this.tally,
      iconButton("up", "Earlier match", () => this.step(-1)),
      iconButton("down", "Later match", () => this.step(1)),
    );
    this.searchBox.addEventListener("input", () => {
      this.search();
      this.goTo(this.matches.at(-1));
    });
    this.searchBox.addEventListener("keydown", ({ key, shiftKey }) => {
      if (key === "Enter") this.step(shiftKey ? 1 : -1);
    });
    // A copy leaves out what is not laid out.
    document.addEventListener("selectionchange", () => {
      const selection = getSelection();
      if (selection?.type !== "Range") return;
      this.reveal((element) => selection.getRangeAt(0).intersectsNode(element));
    });
  }

  /**
   * Show text that was drawn for `cols` columns, in `room` columns. `place` scrolls it.
   * If the search had no match until now, the view then goes to the last one.
   */
  show(text: string, cols: number, room = cols, place?: () => void): void {
    const fromEnd = this.matches.length - this.matches.indexOf(this.match as Span);
    this.cols = cols;
    this.nearby.disconnect();
    this.blocks = toBlocks(text, room);
    fill(this.content, ...this.blocks.map(({ element }) => element));
    this.search();
    // New text comes at the end, and older text at the start.
    const same = this.matches.find(({ start }) => start === this.match?.start);
    this.match &&= same ?? this.matches.at(-fromEnd);
    this.reveal((element) => element === this.content.lastChild);
    place?.();
    // At once, so that no frame is blank.
    const { top, bottom } = this.scroller.getBoundingClientRect();
    this.reveal((element) => {
      const box = element.getBoundingClientRect();
      return box.bottom > top && box.top < bottom;
    });
    for (const { element } of this.blocks) this.nearby.observe(element);
    if (this.match) this.showTally();
    else this.goTo(this.matches.at(-1));
  }

  clear(): void {
    this.searchBox.value = "";
    this.show("", this.cols);
  }

  private reveal(isWanted: (element: HTMLElement) => boolean): void {
    const wanted = [...this.blocks.entries()].filter(
      ([, { element }]) => element.classList.contains("far") && isWanted(element),
    );
    for (const [index] of wanted) this.draw(index);
  }

  private draw(index: number): void {
    const block = this.blocks[index] as Block;
    const links = this.linksIn(index);
    const [from = -1, to = -1] = this.match
      ? [this.match.start - block.offset, this.match.end - block.offset]
      : [];
    const nodes = new DocumentFragment();
    let at = 0;
    scan(block.raw, this.styleBefore(index), (run, style) => {
      for (const end = at + run.length; at < end; ) {
        while (links[0] && links[0].end <= at) links.shift();
        const inside = links[0] && links[0].start <= at ? links[0] : undefined;
        const edges = [end, inside?.end ?? links[0]?.start ?? end, from, to];
        const stop = Math.min(...edges.filter((edge) => edge > at));
        const piece = block.text.slice(at, stop);
        const link = style.link || inside?.href;
        nodes.append(
          at >= from && at < to ? el("mark", {}, piece) : styled(piece, { ...style, link }),
        );
        at = stop;
      }
    });
    block.element.replaceChildren(nodes);
    block.element.classList.remove("far");
  }

  /** tmux carries styles over from line to line. The last block to set any is taken to say all. */
  private styleBefore(index: number): Style {
    const last = this.blocks
      .slice(0, index)
      .findLast(({ raw, text }) => raw.length !== text.length);
    return last ? scan(last.raw, {}) : {};
  }

  /** Offsets in the block's text. */
  private linksIn(index: number): { start: number; end: number; href: string }[] {
    const linesOf = (at: number) => this.blocks[at]?.text.split("\n").slice(0, -1) ?? [];
    const [before, own] = [linesOf(index - 1).slice(-CONTEXT_LINES), linesOf(index)];
    const offsets = [0];
    for (const line of own) offsets.push((offsets.at(-1) ?? 0) + line.length + 1);
    const lines = [...before, ...own, ...linesOf(index + 1).slice(0, CONTEXT_LINES)];
    return findAddresses(lines, this.cols).flatMap(({ href, pieces }) =>
      pieces.flatMap(({ line, start, end }) => {
        const offset = offsets[line - before.length];
        return offset === undefined ? [] : { start: offset + start, end: offset + end, href };
      }),
    );
  }

  private search(): void {
    const phrase = this.searchBox.value;
    const whole = phrase && this.blocks.map(({ text }) => text).join("");
    this.matches = findPhrase(whole, phrase, this.cols);
  }

  private step(direction: number): void {
    const index = this.matches.indexOf(this.match as Span) + direction;
    this.goTo(this.matches.at(index % this.matches.length));
  }

  private goTo(match: Span | undefined): void {
    const changed = [this.match, match];
    this.match = match;
    for (const [index, { offset, text }] of this.blocks.entries()) {
      if (changed.some((span) => span && span.end > offset && span.start < offset + text.length))
        this.draw(index);
    }
    this.showTally();
    const mark = this.content.querySelector("mark");
    if (!mark) return;
    const { top, height } = this.scroller.getBoundingClientRect();
    this.scroller.scrollTop += mark.getBoundingClientRect().top - top - height / 2;
  }

  private showTally(): void {
    const { match, matches, searchBox } = this;
    this.tally.textContent = match
      ? `${matches.indexOf(match) + 1} of ${matches.length}`
      : searchBox.value && "No match";
  }
}

/** Counted from the end, so that a longer text keeps the same blocks near the bottom. */
function toBlocks(whole: string, cols: number): Block[] {
  const lines = whole.replace(/\n$/, "").split("\n");
  const blocks: Block[] = [];
  let offset = 0;
  for (
    let end = lines.length % BLOCK_LINES || BLOCK_LINES;
    end <= lines.length;
    end += BLOCK_LINES
  ) {
    const raw = `${lines.slice(Math.max(0, end - BLOCK_LINES), end).join("\n")}\n`;
    const text = plain(raw);
    const element = el("div", { class: "block far" }, el("span", {}, text));
    element.style.setProperty("--rows", `${countRows(text, cols)}`);
    blocks.push({ element, raw, text, offset });
    offset += text.length;
  }
  return blocks;
}

function countRows(text: string, cols: number): number {
  const lines = text.split("\n").slice(0, -1);
  return lines.reduce((rows, line) => rows + (Math.ceil(line.trimEnd().length / cols) || 1), 0);
}
