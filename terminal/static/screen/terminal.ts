// xterm.js, fed from the link.
import { type ITheme, Terminal } from "@xterm/xterm";
import xtermCss from "@xterm/xterm/css/xterm.css";
import { copy } from "../base/clipboard";
import { addStyles, byId } from "../base/dom";
import { type Geometry, LINE_HEIGHT } from "../base/geometry";
import { preferences, preferencesChanged } from "../base/preferences";
import { applyTheme, onThemeChange } from "../base/theme";
import { frame } from "../link/frame";
import type { Link } from "../link/link";
import { Opcode } from "../link/protocol";
import { Colours } from "./colours";
import { followLinks } from "./links";
import css from "./screen.css";
import { useWideEmoji } from "./widths";

const ACKNOWLEDGE_BYTES = 4096;
const SNAPSHOT_MS = 400; // a screen that stays blank this long is blank
const GPU_AFTER_MS = 1500;
const COLOURS = ["Black", "Red", "Green", "Yellow", "Blue", "Magenta", "Cyan", "White"];

export function openTerminal(link: Link, { cols, rows, cell }: Geometry): Terminal {
  addStyles(xtermCss + css);
  Terminal.strings.promptLabel = "Terminal input. F6 moves to the toolbar.";
  const term = new Terminal({
    cols,
    rows,
    fontFamily: cell.fontFamily,
    fontSize: cell.fontSize,
    lineHeight: LINE_HEIGHT,
    scrollback: 0, // tmux has the history
    allowProposedApi: true,
    macOptionClickForcesSelection: true,
    ...appearance(),
  });
  useWideEmoji(term);
  term.open(byId("terminal"));
  const colours = new Colours(link);
  const restyle = () => {
    term.options = appearance();
    colours.repaintIfStale();
  };
  preferencesChanged.listen(restyle);
  onThemeChange(restyle);
  draw(term, link, colours);
  replaceSnapshot(term, link);
  followLinks(term);
  acceptCopies(term);
  setTimeout(() => useGpu(term), GPU_AFTER_MS);
  return term;
}

function appearance() {
  const { name, palette, background, foreground } = applyTheme();
  const names = [...COLOURS.map((c) => c.toLowerCase()), ...COLOURS.map((c) => `bright${c}`)];
  const theme: ITheme = {
    ...Object.fromEntries(names.map((colour, index) => [colour, palette[index]])),
    background,
    foreground,
    cursor: foreground,
    cursorAccent: background,
    selectionBackground: "#03a9f455",
  };
  // Programs pick their colours for a dark background, or for another viewer's.
  const minimumContrastRatio = name === "light" ? 4.5 : 3;
  return { theme, minimumContrastRatio, screenReaderMode: preferences.screenReader };
}

/** The server sends no more than we have drawn, give or take its window. */
function draw(term: Terminal, link: Link, colours: Colours): void {
  let source: WebSocket | undefined;
  let unacknowledged = 0;
  link.output.listen((bytes) => {
    const { socket } = link;
    if (source && source !== socket) {
      term.write("\x18\x1bc"); // the last one may have stopped anywhere
      colours.reset();
    }
    source = socket;
    term.write(colours.fit(bytes), () => {
      unacknowledged = socket === link.socket ? unacknowledged + bytes.length : 0;
      if (unacknowledged < ACKNOWLEDGE_BYTES) return;
      link.send(frame(Opcode.drawn, unacknowledged));
      unacknowledged = 0;
    });
  });
}

function replaceSnapshot(term: Terminal, link: Link): void {
  const snapshot = byId("snapshot");
  const stop = link.output.listen(() => {
    setTimeout(() => snapshot.remove(), SNAPSHOT_MS);
    stop();
  });
  const watch = term.onRender(() => {
    if (lastUsedRow(term) < 0) return;
    snapshot.remove();
    watch.dispose();
  });
}

export function rowText(term: Terminal, row: number, end?: number): string {
  return term.buffer.active.getLine(row)?.translateToString(false, 0, end) ?? "";
}

/** Whether another viewer has made the window larger than this page can show. */
export function isCropped(term: Terminal, { window }: Link): boolean {
  return !!window && (window.rows > term.rows || window.cols > term.cols);
}

export function lastUsedRow(term: Terminal): number {
  let row = term.rows - 1;
  while (row >= 0 && !rowText(term, row).trim()) row--;
  return row;
}

/** OSC 52. A `?` asks to read the clipboard, and gets no answer. */
function acceptCopies(term: Terminal): void {
  term.parser.registerOscHandler(52, (data) => {
    const encoded = data.slice(data.indexOf(";") + 1);
    if (/^[\w+/]+=*$/.test(encoded) && !document.hidden) {
      const bytes = Uint8Array.from(atob(encoded), (character) => character.charCodeAt(0));
      copy(new TextDecoder().decode(bytes));
    }
    return true;
  });
}

/** On software GL the DOM renderer is far faster. */
async function useGpu(term: Terminal): Promise<void> {
  const gl = new OffscreenCanvas(1, 1).getContext("webgl2", { failIfMajorPerformanceCaveat: true });
  const info = gl?.getExtension("WEBGL_debug_renderer_info");
  const renderer = info ? gl?.getParameter(info.UNMASKED_RENDERER_WEBGL) : "software";
  gl?.getExtension("WEBGL_lose_context")?.loseContext();
  if (/swiftshader|llvmpipe|software|basic render/i.test(renderer)) return;
  const addon = new (await import("@xterm/addon-webgl")).WebglAddon();
  addon.onContextLoss(() => addon.dispose());
  term.loadAddon(addon);
}
