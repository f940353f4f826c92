import { plain } from "../base/ansi";
import { address, request } from "../base/api";

export const EVERYTHING = 1_000_000;
const OVERLAP_LINES = 30;
const SEARCHED_LINES = 2000;

export interface History {
  window: string;
  /** Rows in the history, of which `complete` says whether `text` has all. */
  size: number;
  complete: boolean;
  cols: number;
  /** A full-screen program is running, and scrolls by itself. */
  alternate: boolean;
  /** The cursor stands behind some text, as it does at a prompt. */
  midLine: boolean;
  text: string;
}

export async function fetchHistory(window: string, rows: number): Promise<History> {
  const body = await (await request(address("api/history", { window, rows }))).text();
  const lineEnd = body.indexOf("\n");
  const [size = 0, cols = 80, alternate, column] = body.slice(0, lineEnd).split(" ").map(Number);
  const text = body.slice(lineEnd + 1);
  return {
    window,
    size,
    complete: size <= rows,
    cols,
    alternate: !!alternate,
    midLine: !!column,
    text,
  };
}

/** Return `history` brought up to date by a newer tail; nothing if it is unclear where that fits. */
export function extend(history: History, tail: History): History | undefined {
  if (tail.complete) return tail;
  if (tail.cols !== history.cols) return undefined;
  const [lines, fresh] = [history.text.split("\n"), tail.text.split("\n")];
  const bare = (line: string) => plain(line).trimEnd();
  const recent = lines.slice(-SEARCHED_LINES).map(bare);
  const overlap = fresh.slice(1, 1 + OVERLAP_LINES).map(bare); // its first may be half a line
  const places = [...recent.keys()].filter((at) => overlap.every((l, n) => l === recent[at + n]));
  const [place] = places;
  if (place === undefined || places.length > 1) return undefined;
  const kept = lines.slice(0, lines.length - recent.length + place);
  const styles = fresh[0]?.match(/\x1b\[[\d;:]*m/g)?.join("") ?? "";
  const text = `${kept.join("\n")}\x1b[0m${styles}\n${fresh.slice(1).join("\n")}`;
  return { ...tail, complete: history.complete, text };
}
