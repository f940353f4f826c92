import { address, request } from "../base/api";

export const EVERYTHING = 1_000_000;

export interface History {
  window: string;
  /** Rows in tmux's history, of which `complete` says whether `text` has all. */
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
