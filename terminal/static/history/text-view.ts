// Long terminal text as real, selectable, searchable text. Blocks are coloured as they come near.
import { findAddresses } from "../base/addresses";
import { plain, type Style, scan, styled } from "../base/ansi";
import { addStyles, el, fill } from "../base/dom";
import { iconButton } from "../base/icons";
import css from "./history.css";

const BLOCK_LINES = 100;
const CONTEXT_LINES = 30; // an address may begin in the block before

interface Block {
  element: HTMLElement;
  raw: string;
  text: string;
  coloured: boolean;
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
  private matches: { block: number; start: number; end: number }[] = [];
  private current = 0;

  constructor(label: string) {
    const attributes = { class: "scroller", tabindex: "0", role: "region", "aria-label": label };
    this.scroller = el("div", attributes, this.content);
    this.nearby = new IntersectionObserver(
      (entries) => {
        for (const { isIntersecting, target } of entries) {
          if (isIntersecting)
            this.colour(this.blocks.findIndex(({ element }) => element === target));
        }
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
    this.searchBox.addEventListener("input", () => this.search());
    this.searchBox.addEventListener("keydown", ({ key, shiftKey }) => {
      if (key === "Enter") this.step(shiftKey ? 1 : -1);
    });
  }

  show(text: string, cols: number): void {
    this.cols = cols;
    this.nearby.disconnect();
    const lines = text.replace(/\n$/, "").split("\n");
    this.blocks = [];
    // Counted from the end, so that a longer text keeps the same blocks near the bottom.
    for (
      let end = lines.length % BLOCK_LINES || BLOCK_LINES;
      end <= lines.length;
      end += BLOCK_LINES
    ) {
      const raw = `${lines.slice(Math.max(0, end - BLOCK_LINES), end).join("\n")}\n`;
      const bare = plain(raw);
      const element = el("div", { class: "block" }, bare);
      element.style.containIntrinsicHeight = `auto calc(${countRows(bare, cols)} * var(--cell-height))`;
      this.blocks.push({ element, raw, text: bare, coloured: false });
    }
    fill(this.content, ...this.blocks.map(({ element }) => element));
    this.colour(this.blocks.length - 1);
    for (const { element } of this.blocks) this.nearby.observe(element);
    if (this.searchBox.value) this.search();
  }

  clear(): void {
    this.searchBox.value = "";
    this.search();
    this.show("", this.cols);
  }

  private colour(index: number): void {
    const block = this.blocks[index];
    if (!block || block.coloured) return;
    block.coloured = true;
    const links = this.linksIn(index);
    const nodes: Node[] = [];
    let at = 0;
    scan(block.raw, this.styleBefore(index), (run, style) => {
      for (const end = at + run.length; at < end; ) {
        while (links[0] && links[0].end <= at) links.shift();
        const inside = links[0] && links[0].start <= at ? links[0] : undefined;
        const stop = Math.min(end, inside?.end ?? links[0]?.start ?? end);
        nodes.push(
          styled(block.text.slice(at, stop), { ...style, link: style.link || inside?.href }),
        );
        at = stop;
      }
    });
    block.element.replaceChildren();
    for (const node of nodes) block.element.append(node);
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
    const query = this.searchBox.value;
    const pattern = new RegExp(
      query.replace(/[^\w\s]/g, (c) => (c < "\x7f" ? `\\${c}` : c)),
      "gi",
    );
    this.matches = [];
    for (const [block, { text }] of query ? this.blocks.entries() : []) {
      for (const { index, 0: found } of text.matchAll(pattern)) {
        this.matches.push({ block, start: index, end: index + found.length });
      }
    }
    this.current = 0;
    this.step(-1);
  }

  private step(direction: number): void {
    const count = this.matches.length;
    this.current = count && (this.current + direction + count) % count;
    const none = this.searchBox.value && "No match";
    this.tally.textContent = count ? `${this.current + 1} of ${count}` : none;
    CSS.highlights?.delete("found");
    const match = this.matches[this.current];
    const element = match && this.blocks[match.block]?.element;
    if (!element) return;
    this.colour(match.block);
    element.style.contentVisibility = "visible"; // so that it has a place to scroll to
    const range = rangeIn(element, match.start, match.end);
    CSS.highlights?.set("found", new Highlight(range));
    const { top, height } = this.scroller.getBoundingClientRect();
    this.scroller.scrollTop += range.getBoundingClientRect().top - top - height / 2;
  }
}

function countRows(text: string, cols: number): number {
  const lines = text.split("\n").slice(0, -1);
  return lines.reduce((rows, line) => rows + (Math.ceil(line.trimEnd().length / cols) || 1), 0);
}

function rangeIn(element: HTMLElement, start: number, end: number): Range {
  const range = new Range();
  const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  for (let at = 0; walker.nextNode() && at < end; ) {
    const node = walker.currentNode as Text;
    if (start >= at && start < at + node.length) range.setStart(node, start - at);
    if (end <= at + node.length) range.setEnd(node, end - at);
    at += node.length;
  }
  return range;
}
