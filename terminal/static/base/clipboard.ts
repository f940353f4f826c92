// Most homes are on plain HTTP, where navigator.clipboard does not exist.
import { button, el } from "./dom";
import { toast } from "./notices";
import { openPanel, type Panel } from "./panel";

let manualCopy: Panel | undefined;

/** Says "Copied" only if it was; otherwise a panel holds the text. */
export async function copy(text: string, done = toast): Promise<void> {
  if (await tryCopy(text)) return done("Copied");
  manualCopy?.close();
  const box = el("textarea", { readonly: "", "aria-label": "Text to copy", class: "box" }, text);
  const retry = async () => {
    box.select();
    if (!(await tryCopy(text))) return;
    manualCopy?.close();
    toast("Copied");
  };
  manualCopy = openPanel(
    "Copy",
    el("p", {}, "The browser did not allow copying. Here is the text."),
    box,
    button("Copy", retry, { class: "primary" }),
  );
  box.focus();
  box.select();
}

/** Reads the clipboard, or asks the user to paste into a box. */
export async function readClipboard(
  onText: (text: string) => void,
  onFiles: (files: File[]) => void,
) {
  try {
    for (const item of await navigator.clipboard.read()) {
      const image = item.types.find((type) => type.startsWith("image/"));
      if (item.types.includes("text/plain"))
        onText(await (await item.getType("text/plain")).text());
      else if (image) onFiles([new File([await item.getType(image)], "Pasted picture")]);
    }
  } catch {
    askForPaste(onText, onFiles);
  }
}

function askForPaste(onText: (text: string) => void, onFiles: (files: File[]) => void): void {
  const box = el("textarea", { "aria-label": "Text to paste", class: "box" });
  const insert = () => {
    panel.close();
    onText(box.value);
  };
  const panel = openPanel(
    "Paste",
    el("p", {}, "The browser does not let this page read the clipboard. Paste into this box."),
    box,
    button("Insert", insert, { class: "primary" }),
  );
  box.addEventListener("paste", ({ clipboardData }) => {
    if (!clipboardData?.files.length) return;
    panel.close();
    onFiles([...clipboardData.files]);
  });
  box.focus();
}

async function tryCopy(text: string): Promise<boolean> {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    let handed = false;
    const hand = (event: ClipboardEvent) => {
      event.clipboardData?.setData("text/plain", text);
      event.preventDefault();
      event.stopPropagation();
      handed = true;
    };
    addEventListener("copy", hand, true);
    const allowed = document.execCommand("copy");
    removeEventListener("copy", hand, true);
    return allowed && handed;
  }
}
