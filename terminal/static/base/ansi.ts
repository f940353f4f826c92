// Turns the output of `tmux capture-pane -e` into elements. It holds only SGR and OSC 8.
import { el } from "./dom";
import { brightness } from "./recolour";

export interface Style {
  foreground?: string;
  background?: string;
  bold?: boolean;
  dim?: boolean;
  italic?: boolean;
  underline?: boolean;
  inverse?: boolean;
  hidden?: boolean;
  strike?: boolean;
  link?: string;
}

const SEQUENCE = /\x1b\[([\d;:]*)m|\x1b\]8;[^;\x1b]*;([^\x1b]*)\x1b\\|[\x0e\x0f]/g;
const DARK_TEXT = "#111";
const SWITCHES: Record<number, Style> = {
  1: { bold: true },
  2: { dim: true },
  3: { italic: true },
  4: { underline: true },
  7: { inverse: true },
  8: { hidden: true },
  9: { strike: true },
  22: { bold: false, dim: false },
  23: { italic: false },
  24: { underline: false },
  27: { inverse: false },
  28: { hidden: false },
  29: { strike: false },
  39: { foreground: "" },
  49: { background: "" },
};

export const plain = (text: string) => text.replace(SEQUENCE, "");
export const isWebAddress = (address: string) => /^https?:\/\//i.test(address);

export function paletteColour(index: number): string {
  if (index < 16) return `var(--c${index})`;
  if (index >= 232) return `rgb(${Array(3).fill(8 + (index - 232) * 10)})`;
  const levels = [36, 6, 1].map((place) => Math.floor((index - 16) / place) % 6);
  return `rgb(${levels.map((level) => level && 55 + level * 40)})`;
}

/** The style in force at the end of `text`. `onRun` gets each stretch of text with its own. */
export function scan(
  text: string,
  start: Style,
  onRun?: (run: string, style: Style) => void,
): Style {
  let style = start;
  let done = 0;
  for (const match of text.matchAll(SEQUENCE)) {
    if (match.index > done) onRun?.(text.slice(done, match.index), style);
    done = match.index + match[0].length;
    if (match[1] !== undefined) style = restyle(style, match[1]);
    else if (match[2] !== undefined) style = { ...style, link: match[2] };
  }
  if (done < text.length) onRun?.(text.slice(done), style);
  return style;
}

export function render(text: string, start: Style = {}): Node[] {
  const nodes: Node[] = [];
  scan(text, start, (run, style) => nodes.push(styled(run, style)));
  return nodes;
}

export function styled(run: string, style: Style): HTMLElement {
  const span =
    style.link && isWebAddress(style.link)
      ? el("a", { href: style.link, title: style.link, target: "_blank", rel: "noreferrer" }, run)
      : el("span", {}, run);
  const { foreground, background } = style.inverse
    ? {
        foreground: style.background || "var(--background)",
        background: style.foreground || "var(--text)",
      }
    : style;
  if (background) span.style.background = background;
  const readable = background && readableOn(background);
  if (foreground && (!background || readable === DARK_TEXT)) {
    span.className = "tint";
    span.style.setProperty("--tint", foreground);
  } else span.style.color = foreground || readable || "";
  if (style.bold) span.style.fontWeight = "bold";
  if (style.italic) span.style.fontStyle = "italic";
  if (style.dim || style.hidden) span.style.opacity = style.hidden ? "0" : "0.7";
  span.style.textDecoration = `${style.underline ? "underline" : ""} ${style.strike ? "line-through" : ""}`;
  return span;
}

function readableOn(background: string): string {
  const colour = background.match(/\d+/g)?.map(Number) ?? [];
  if (colour.length < 3) return "";
  return brightness(colour) > 140 ? DARK_TEXT : "#eee";
}

function restyle(before: Style, parameters: string): Style {
  let style = { ...before };
  const codes = parameters.split(";").map((code) => Number.parseInt(code, 10) || 0);
  for (let code = codes.shift(); code !== undefined; code = codes.shift()) {
    const side = (code >= 40 && code < 50) || code >= 100 ? "background" : "foreground";
    if (code === 0) style = { link: style.link };
    else if (code in SWITCHES) Object.assign(style, SWITCHES[code]);
    else if (code === 38 || code === 48 || code === 58) {
      const direct = codes.shift() === 2;
      const colour = direct ? `rgb(${codes.splice(0, 3)})` : paletteColour(codes.shift() ?? 0);
      if (code !== 58) style[side] = colour; // 58 is the underline's
    } else if (code >= 30 && code < 48) style[side] = paletteColour(code % 10);
    else if (code >= 90 && code < 108) style[side] = paletteColour(8 + (code % 10));
  }
  return style;
}
