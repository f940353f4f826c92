import { preferences } from "./preferences";

type Hass = { themes?: { darkMode?: boolean }; dockedSidebar?: string };

// The 16 terminal colours: black, red, green, yellow, blue, magenta, cyan, white, then bright.
const PALETTES = {
  dark: "2a2a2a f07178 7ccf83 e5c07b 64b5f6 ce93d8 4dd0e1 d0d0d0 8a8a8a ff8f94 9be5a0 ffdd95 90caf9 e6b3f0 80e5f0 ffffff",
  light:
    "212121 c62828 1e7a34 8a6100 1565c0 8e24aa 00747f b8b8b8 666666 d32f2f 24823a 946800 1a6fd1 9c35b8 007d89 ffffff",
};

// Ours, by Home Assistant's names. Its accent is left out: the default one is too pale for text.
const BORROWED = {
  background: "primary-background",
  surface: "card-background",
  text: "primary-text",
};

const systemIsDark = matchMedia("(prefers-color-scheme: dark)");
/** The root of Home Assistant's page, when we are its panel. */
export const host = frameElement?.ownerDocument.querySelector("home-assistant")?.closest("html");
export const hass = () => host?.querySelector<Element & { hass?: Hass }>("home-assistant")?.hass;

export function onThemeChange(listener: () => void): void {
  systemIsDark.addEventListener("change", listener);
  if (host) new MutationObserver(listener).observe(host, { attributeFilter: ["style"] });
}

/** Sets the page's colours, and returns the terminal's. */
export function applyTheme() {
  const automatic = (hass()?.themes?.darkMode ?? systemIsDark.matches) ? "dark" : "light";
  const name = preferences.theme === "auto" ? automatic : preferences.theme;
  const root = document.documentElement;
  root.dataset.theme = name;
  if (host) followHost(getComputedStyle(host), root.style, preferences.theme === "auto");
  const palette = PALETTES[name].split(" ").map((hex) => `#${hex}`);
  for (const [index, colour] of palette.entries()) root.style.setProperty(`--c${index}`, colour);
  const { backgroundColor: background, color: foreground } = getComputedStyle(document.body);
  return { name, palette, background, foreground };
}

function followHost(theirs: CSSStyleDeclaration, ours: CSSStyleDeclaration, colours: boolean) {
  for (const [name, source] of Object.entries(BORROWED)) {
    ours.setProperty(`--${name}`, colours ? theirs.getPropertyValue(`--${source}-color`) : "");
  }
  // The panel keeps its frame clear of the notch, though older ones forget the bottom edge.
  for (const side of ["top", "right", "left"]) ours.setProperty(`--safe-${side}`, "0px");
  const inset = theirs.getPropertyValue("--safe-area-inset-bottom") || "0px";
  const { paddingBottom } = getComputedStyle(frameElement as Element);
  ours.setProperty("--safe-bottom", `max(0px, ${inset} - ${paddingBottom})`);
}
