// This device's own choices.
import { isTouch } from "./dom";
import { Signal } from "./signal";
import { load, save } from "./storage";

const defaults = {
  theme: "auto" as "auto" | "light" | "dark",
  fontSize: isTouch ? 13 : 15,
  bar: isTouch,
  screenReader: false,
  prediction: "auto" as "auto" | "always" | "never",
};
export type Preferences = typeof defaults;

const CHANGE = "agent-terminal-preferences"; // each bundle has its own copy of this module
const chosen = load<Partial<Preferences>>("preferences", {});
export const preferences: Preferences = { ...defaults, ...chosen };
export const preferencesChanged = new Signal();

export function prefer(change: Partial<Preferences>): void {
  dispatchEvent(new CustomEvent(CHANGE, { detail: change }));
  save("preferences", chosen);
}

addEventListener(CHANGE, (event) => {
  Object.assign(preferences, Object.assign(chosen, (event as CustomEvent).detail));
  preferencesChanged.emit();
});
