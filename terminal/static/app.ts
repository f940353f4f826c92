import type { Terminal } from "@xterm/xterm";
import type { Bar } from "./bar/bar";
import type { DispatchResult } from "./dispatch/result";
import type { Scrollback } from "./history/scrollback";
import type { Link } from "./link/link";
import type { Tray } from "./uploads/tray";

/** What the header and the panels may use. */
export interface App {
  term: Terminal;
  link: Link;
  bar: Bar;
  tray: Tray;
  result: DispatchResult;
  history: Scrollback;
  paste(): void;
}
