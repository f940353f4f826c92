import { button, byId, type Child, el, fill } from "../base/dom";
import { iconButton } from "../base/icons";
import { complain } from "../base/notices";

export type Entry = [label: string, action: () => unknown];

/** `groups` is asked each time, since the entries depend on what is running. */
export function addMenu(groups: () => Entry[][]): void {
  const menu = el("dialog", { id: "menu", "aria-label": "Menu" });
  const item = ([label, action]: Entry): Child =>
    button(label, async () => {
      menu.close();
      try {
        await action();
      } catch (error) {
        complain(error);
      }
    });
  menu.addEventListener("click", ({ target }) => target === menu && menu.close()); // its backdrop
  document.body.append(menu);
  byId("tools").append(
    iconButton("more", "Menu", () => {
      fill(menu, ...groups().map((entries) => el("div", {}, ...entries.map(item))));
      menu.showModal();
    }),
  );
}
