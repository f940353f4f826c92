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

const chosen = load<Partial<Preferences>>("preferences", {});
export const preferences: Preferences = { ...defaults, ...chosen };
export const preferencesChanged = new Signal();

export function prefer(change: Partial<Preferences>): void {
  Object.assign(preferences, change);
  save("preferences", Object.assign(chosen, change));
  preferencesChanged.emit();
}
