import { preferences } from "./preferences";

// The 16 terminal colours: black, red, green, yellow, blue, magenta, cyan, white, then bright.
const PALETTES = {
  dark: "2a2a2a f07178 7ccf83 e5c07b 64b5f6 ce93d8 4dd0e1 d0d0d0 8a8a8a ff8f94 9be5a0 ffdd95 90caf9 e6b3f0 80e5f0 ffffff",
  light:
    "212121 c62828 1e7a34 8a6100 1565c0 8e24aa 00747f b8b8b8 666666 d32f2f 24823a 946800 1a6fd1 9c35b8 007d89 ffffff",
};

export const systemIsDark = matchMedia("(prefers-color-scheme: dark)");

/** Sets the page's colours, and returns the terminal's. */
export function applyTheme() {
  const automatic = systemIsDark.matches ? "dark" : "light";
  const name = preferences.theme === "auto" ? automatic : preferences.theme;
  const root = document.documentElement;
  root.dataset.theme = name;
  const palette = PALETTES[name].split(" ").map((hex) => `#${hex}`);
  for (const [index, colour] of palette.entries()) root.style.setProperty(`--c${index}`, colour);
  const { backgroundColor: background, color: foreground } = getComputedStyle(document.body);
  return { name, palette, background, foreground };
}
