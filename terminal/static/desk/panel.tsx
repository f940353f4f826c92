// Change Desk. Where there is room it stands beside the terminal, which stays in use.
import type { App } from "../app";
import { addStyles } from "../base/dom";
import { mountPanel, type ViewPanel } from "../panels/mount";
import css from "./desk.css";
import replayCss from "./replay.css";
import { DeskView, type WantedEntry } from "./view";

const roomy = matchMedia("(min-width: 1000px)");
let current: ViewPanel | undefined;

addStyles(css + replayCss);

/** Open the panel, or close it if it is open. */
export function open(app: App): void {
  if (current) current.close();
  else showEntry(app);
}

/** Open the panel unless it is open, at this entry if one is given. */
export function showEntry(app: App, wanted?: WantedEntry): void {
  current ??= build(app);
  const { dialog, close, draw } = current;
  draw(<DeskView wanted={wanted} makeWay={() => dialog.matches(":modal") && close()} />);
}

function build(app: App): ViewPanel {
  const panel = mountPanel(app, "Change Desk", "desk");
  const { dialog, close } = panel;
  const makeRoom = (isWanted: boolean) => {
    document.body.classList.toggle("beside-desk", isWanted);
    dispatchEvent(new Event("resize"));
  };
  dialog.addEventListener("close", () => {
    current = undefined;
    roomy.removeEventListener("change", close);
    makeRoom(false);
  });
  if (roomy.matches) {
    dialog.show();
    makeRoom(true);
    dialog.addEventListener("keydown", ({ key }) => key === "Escape" && close());
    roomy.addEventListener("change", close);
  } else dialog.showModal();
  return panel;
}
