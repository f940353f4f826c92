// Builds elements. Text always goes in as text: nothing in the page parses HTML.

export type Child = Node | string | false | null | undefined;

export function el<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Record<string, string> = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  fill(element, ...children);
  return element;
}

export function fill(element: Element, ...children: Child[]): void {
  element.replaceChildren(...children.filter((child): child is Node | string => !!child));
}

export function button(
  content: Child | Child[],
  onClick: () => unknown,
  attributes: Record<string, string> = {},
): HTMLButtonElement {
  const element = el("button", { type: "button", ...attributes }, ...[content].flat());
  element.addEventListener("click", onClick);
  return element;
}

export function byId<Kind extends HTMLElement = HTMLElement>(id: string): Kind {
  return document.getElementById(id) as Kind;
}

export function addStyles(css: string): void {
  document.head.append(el("style", {}, css));
}

/** Taps inside leave the focus, and so a phone's keyboard, where it is. */
export function keepFocus(element: HTMLElement): void {
  element.addEventListener("mousedown", (event) => {
    if ((event.target as Element).closest("button")) event.preventDefault();
  });
}

/** Make a field as tall as its text. CSS's `field-sizing` needs iOS 26.2. */
export function fitToText(field: HTMLTextAreaElement): void {
  field.style.height = "";
  const isLaidOut = field.value && field.scrollHeight;
  if (isLaidOut) field.style.height = `${field.scrollHeight + 2}px`;
}

/** crypto.randomUUID does not exist on plain HTTP. */
export function randomId(): string {
  const bytes = crypto.getRandomValues(new Uint8Array(6));
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
}

export const isTouch = matchMedia("(pointer: coarse)").matches;
