import type { ILink, Terminal } from "@xterm/xterm";
import { findAddresses } from "../base/addresses";
import { isWebAddress } from "../base/ansi";

const SPACER = "\u200b"; // the second cell of a wide character

function visit(_: MouseEvent, address: string): void {
  if (isWebAddress(address)) window.open(address, "_blank", "noreferrer");
}

export function followLinks(term: Terminal): void {
  // The text of an OSC 8 link need not be its address.
  term.options.linkHandler = {
    activate: visit,
    hover: (_, address) => term.element?.setAttribute("title", address),
    leave: () => term.element?.removeAttribute("title"),
  };
  term.registerLinkProvider({
    provideLinks(y, reply) {
      const lines = Array.from({ length: term.rows }, (_, row) => cellsOf(term, row));
      const links: ILink[] = [];
      for (const { href, pieces } of findAddresses(lines, term.cols)) {
        const [first, last] = [pieces[0], pieces.at(-1)];
        if (!first || !last || y - 1 < first.line || y - 1 > last.line) continue;
        const start = { x: first.start + 1, y: first.line + 1 };
        const range = { start, end: { x: last.end, y: last.line + 1 } };
        links.push({ text: href.replaceAll(SPACER, ""), range, activate: visit });
      }
      reply(links);
    },
  });
}

/** One character a cell, so that indexes are columns. */
function cellsOf(term: Terminal, row: number): string {
  const line = term.buffer.active.getLine(row);
  return Array.from({ length: term.cols }, (_, col) => {
    const cell = line?.getCell(col);
    return cell?.getWidth() === 0 ? SPACER : (cell?.getChars()[0] ?? " ");
  }).join("");
}
