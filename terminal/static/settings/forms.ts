import { el } from "../base/dom";

export const messageOf = (error: unknown) => (error instanceof Error ? error.message : `${error}`);

/** One field for a code or an address, and its button. */
export function entryForm(label: string, action: string, act: (text: string) => unknown) {
  const field = el("input", {
    class: "grow",
    "aria-label": label,
    placeholder: label,
    autocomplete: "off",
    autocapitalize: "off",
    spellcheck: "false",
    required: "",
  });
  const form = el("form", { class: "row" }, field, el("button", {}, action));
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    act(field.value);
  });
  return form;
}

export function labelled(label: string, control: HTMLElement): HTMLElement {
  return el("label", { class: "row" }, el("span", { class: "grow" }, label), control);
}
