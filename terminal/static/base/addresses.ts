// Finds web addresses in terminal text, also where the terminal or a TUI has wrapped them.

export interface Piece {
  line: number;
  start: number;
  end: number;
}
export interface Address {
  href: string;
  pieces: Piece[];
}

const START = /https?:\/\/[^\s<>"`│]+/g;
const CONTINUATION = /^([\s│]{0,6})([^\s<>"`│]+)[\s│]*(\S?)/;
const EDGE_SLACK = 4; // TUIs wrap a little short of the edge

export function findAddresses(lines: string[], cols: number): Address[] {
  const addresses: Address[] = [];
  for (const [line, text] of lines.entries()) {
    for (const { 0: head, index } of text.matchAll(START)) {
      if (addresses.at(-1)?.pieces.some((piece) => piece.line === line && piece.end > index))
        continue;
      let last = { line, start: index, end: index + head.length };
      const pieces = [last];
      let href = head;
      for (
        let next = continuation(lines, last, cols);
        next;
        next = continuation(lines, last, cols)
      ) {
        last = next;
        pieces.push(next);
        href += lines[next.line]?.slice(next.start, next.end);
      }
      const trimmed = withoutPunctuation(href);
      last.end -= href.length - trimmed.length;
      addresses.push({ href: trimmed, pieces });
    }
  }
  return addresses;
}

function continuation(lines: string[], piece: Piece, cols: number): Piece | undefined {
  const gap = cols - piece.end;
  if (gap < 0 || gap > EDGE_SLACK || /[^\s│]/.test(lines[piece.line]?.slice(piece.end) ?? ""))
    return;
  const [, indent = "", word, more] = CONTINUATION.exec(lines[piece.line + 1] ?? "") ?? [];
  if (!word || /^https?:/.test(word)) return;
  // Short of the edge, a next line that goes on as prose is prose.
  if (gap > 0 && more && !/[\d&=%/_]/.test(word)) return;
  return { line: piece.line + 1, start: indent.length, end: indent.length + word.length };
}

function withoutPunctuation(address: string): string {
  const ending = address.includes("(") ? /[.,;:!?'\]}]+$/ : /[.,;:!?')\]}]+$/;
  return address.replace(ending, "");
}
