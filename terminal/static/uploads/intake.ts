// Pastes and drops, wherever on the page they land.
import { byId } from "../base/dom";
import type { Input } from "../screen/input";
import type { Tray } from "./tray";

export function takePastesAndDrops(input: Input, tray: Tray): void {
  addEventListener(
    "paste",
    (event) => {
      const target = event.target as Element;
      const data = event.clipboardData;
      if (!data || target.closest("dialog, input")) return;
      const text = data.getData("text/plain");
      // Office programs add a picture of the text that was copied.
      const files = text.trim() && data.types.includes("text/html") ? [] : [...data.files];
      if (!files.length && target.id === "message") return;
      event.preventDefault();
      event.stopPropagation();
      if (files.length) tray.add(files);
      else input.paste(text);
    },
    true,
  );

  const hasFiles = (event: DragEvent) => !!event.dataTransfer?.types.includes("Files");
  const highlight = (on: boolean) => byId("stage").classList.toggle("dropping", on);
  addEventListener("dragover", (event) => highlight(hasFiles(event)) && event.preventDefault());
  addEventListener("dragleave", () => highlight(false));
  addEventListener("drop", (event) => {
    highlight(false);
    if (!hasFiles(event)) return;
    event.preventDefault();
    tray.add([...(event.dataTransfer?.files ?? [])]);
  });
}
