import type { Terminal } from "@xterm/xterm";
import type { Bar } from "./bar/bar";
import type { complain, notify } from "./base/notices";
import type { load, save } from "./base/storage";
import type { Scrollback } from "./history/scrollback";
import type { Link } from "./link/link";
import type { Tray } from "./uploads/tray";

/** What the header and the panels may use. */
export interface App {
  term: Terminal;
  link: Link;
  bar: Bar;
  tray: Tray;
  history: Scrollback;
  paste(): void;
  // For panels. Importing these would split them off, and add requests to the first load.
  notify: typeof notify;
  complain: typeof complain;
  load: typeof load;
  save: typeof save;
}
