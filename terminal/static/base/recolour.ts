// Agents pick their colours for one background, but each viewer has a theme of its own.
import type { State } from "../link/protocol";

export type Theme = "light" | "dark";

// tmux sets each colour with a sequence of its own.
const COLOUR = /\x1b\[([34]8);2;(\d+);(\d+);(\d+)m/g;
const INVERSE = "\x1b[7m"; // Codex's selection
const SELECTION = { light: "\x1b[48;2;200;228;250m", dark: "\x1b[48;2;24;72;104m" };
const GREY_SPREAD = 40;
const DARK_BACKGROUND = 17;

/** Return the theme to fit a view's text to. Programs other than our agents keep their colours. */
export function themeFor({ view, state }: { view: string; state: State }): Theme | undefined {
  if (view !== "agent" || state.agent.name === "custom") return undefined;
  return document.documentElement.dataset.theme as Theme;
}

/** Return terminal output with the bars and the plain text of the other theme turned round. */
export function recolour(text: string, theme: Theme | undefined): string {
  if (!theme) return text;
  const fitted = text.replace(COLOUR, (_, side: string, ...found: string[]) => {
    const colour = found.slice(0, 3).map(Number);
    const adapt = side === "48" ? background : foreground;
    return `\x1b[${side};2;${adapt(colour, theme).map(Math.round).join(";")}m`;
  });
  return fitted.replaceAll(INVERSE, SELECTION[theme]);
}

export function brightness([red = 0, green = 0, blue = 0]: number[]): number {
  return red * 0.3 + green * 0.59 + blue * 0.11;
}

/** Keeps the hue, so that a diff stays red and green. */
function background(colour: number[], theme: Theme): number[] {
  const [low, high] = [Math.min(...colour), Math.max(...colour)];
  if (theme === "light" && high < 128) return colour.map((part) => 255 - low / 3 - (high - part));
  if (theme === "dark" && low > 150)
    return colour.map((part) => DARK_BACKGROUND + (255 - high) + (part - low));
  return colour;
}

/** Only greys: the terminal's minimum contrast sees to the rest. */
function foreground(colour: number[], theme: Theme): number[] {
  const isGrey = Math.max(...colour) - Math.min(...colour) < GREY_SPREAD;
  const isFaint = theme === "light" ? brightness(colour) > 150 : brightness(colour) < 70;
  return isGrey && isFaint ? colour.map((part) => 255 - part) : colour;
}
