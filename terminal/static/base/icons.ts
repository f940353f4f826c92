import { button } from "./dom";

const PATHS = {
  add: "M12 5v14M5 12h14",
  attach: "M4 5h16v14H4zM4 16l5-5 4 4 2-2 5 4M15.5 9h.01",
  changes: "M4 5v5h5M4.5 10a8 8 0 1 1 0 5M12 8v4l3 2",
  close: "M6 6l12 12M18 6 6 18",
  down: "m6 9 6 6 6-6",
  keyboard: "M3 6h18v12H3zM7 10h.01M12 10h.01M17 10h.01M8 14h8",
  menu: "M4 7h16M4 12h16M4 17h16",
  more: "M12 5v.5M12 11.75v.5M12 18.5v.5",
  paste: "M9 3h6v4H9zM9 5H5v16h14V5h-4",
  search: "M4 10.5a6.5 6.5 0 1 0 13 0 6.5 6.5 0 1 0-13 0M15.5 15.5 20 20",
  up: "m6 15 6-6 6 6",
};
export type IconName = keyof typeof PATHS;

export function icon(name: IconName): SVGElement {
  const namespace = "http://www.w3.org/2000/svg";
  const svg = document.createElementNS(namespace, "svg");
  svg.setAttribute("viewBox", "0 0 24 24");
  svg.setAttribute("aria-hidden", "true");
  svg.setAttribute("data-icon", name);
  svg.appendChild(document.createElementNS(namespace, "path")).setAttribute("d", PATHS[name]);
  return svg;
}

export function iconButton(
  name: IconName,
  label: string,
  onClick: () => unknown,
): HTMLButtonElement {
  return button(icon(name), onClick, { class: "icon", "aria-label": label, title: label });
}
