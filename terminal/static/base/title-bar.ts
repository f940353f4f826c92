// Where Home Assistant hides its sidebar, it puts a title bar above its panel. Ours replaces that.
import { host } from "./theme";

/** The frame's height once that bar has gone. Knowing it ahead saves the agent a resize. */
export function fullHeight(): number {
  if (!host || !frameElement?.previousElementSibling?.matches(".header")) return innerHeight;
  const notch = getComputedStyle(host).getPropertyValue("--safe-area-inset-top");
  return innerHeight + frameElement.getBoundingClientRect().top - (Number.parseFloat(notch) || 0);
}

export function tellPanel(type: string, more: object = {}): void {
  if (host) parent.postMessage({ type: `home-assistant/${type}`, ...more }, location.origin);
}
