import { address, request } from "../base/api";
import { el } from "../base/dom";
import { openPanel } from "../base/panel";
import { TextView } from "../history/text-view";

const TYPICAL_COLUMNS = 100;

export async function open(): Promise<void> {
  const source = address("api/transcript");
  const text = await (await request(source)).text();
  const view = new TextView("Transcript text");
  const download = el(
    "a",
    { class: "button", href: source.href, download: "terminal.log" },
    "Download",
  );
  const note = el("span", { class: "muted grow" }, "Tokens and your secrets are masked.");
  const { dialog } = openPanel(
    "Transcript",
    view.searchBar,
    view.scroller,
    el("div", { class: "row" }, note, download),
  );
  dialog.addEventListener("close", () => view.clear());
  dialog.style.setProperty("--panel-width", "900px");
  view.content.style.cssText = "word-break:normal;overflow-wrap:anywhere"; // it is mostly prose
  view.show(text || "The transcript is empty, or turned off in the options.", TYPICAL_COLUMNS);
}
