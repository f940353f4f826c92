// Attachments on their way to the prompt: with the command bar they wait for Send.
import { address, postJson } from "../base/api";
import { addStyles, byId, el, keepFocus, randomId } from "../base/dom";
import { iconButton } from "../base/icons";
import { notify } from "../base/notices";
import { Signal } from "../base/signal";
import { load, save } from "../base/storage";
import type { Link } from "../link/link";
import { newMessage } from "../link/messages";
import type { Outbox } from "../link/outbox";
import type { Receipt } from "../link/protocol";
import { type Stored, transfer } from "./transfer";
import css from "./tray.css";

const MAX_FILES = 20;

interface Attachment {
  id: string;
  label: string;
  stored?: Stored;
  /** The view to put it in as soon as it can be, where no Send will follow. */
  target?: string;
}

export class Tray {
  readonly changed = new Signal();
  refusals = 0;
  private readonly element = el("ul", { id: "tray", "aria-label": "Attachments" });
  private readonly items = new Map<Attachment, HTMLElement>();
  private queue: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly link: Link,
    private readonly outbox: Outbox,
  ) {
    addStyles(css);
    keepFocus(this.element);
    byId("dock").append(this.element);
    for (const item of load<Attachment[]>("attachments", [])) {
      if (item.stored) this.addChip(item, new AbortController());
      else refuse(item.label, "The page was reloaded during its upload. Attach it again.");
    }
    this.update();
    link.changed.listen(() => this.insertReady());
    link.receipt.listen((receipt) => this.inserted(receipt));
  }

  get uploading(): boolean {
    return [...this.items.keys()].some(({ stored }) => !stored);
  }

  /** The stored names of those that wait for Send. */
  get names(): string[] {
    return [...this.items.keys()].flatMap(({ stored, target }) =>
      stored && !target ? stored.name : [],
    );
  }

  add(files: File[]): void {
    for (const file of files) {
      if (this.items.size >= MAX_FILES)
        return refuse(file.name, `${MAX_FILES} attachments at once is the limit.`);
      const item = {
        id: randomId(),
        label: file.name,
        target: byId("bar").hidden ? this.link.view : undefined,
      };
      const cancel = new AbortController();
      const progress = this.addChip(item, cancel, file);
      // In turn, so that they reach the prompt in order and share no slow link.
      this.queue = this.queue.then(() => this.upload(item, file, cancel.signal, progress));
    }
    this.update();
  }

  pick(): void {
    const picker = el("input", { type: "file", multiple: "", hidden: "" });
    picker.addEventListener("change", () => this.add([...(picker.files ?? [])]));
    for (const event of ["change", "cancel"]) picker.addEventListener(event, () => picker.remove());
    document.body.append(picker); // iOS drops the choice of an input that is not in the page
    picker.click();
  }

  sent(names: string[]): void {
    for (const item of this.items.keys())
      if (item.stored && names.includes(item.stored.name)) this.drop(item);
  }

  private async upload(
    item: Attachment,
    file: File,
    cancelled: AbortSignal,
    progress: HTMLProgressElement,
  ) {
    try {
      item.stored = await transfer(file, {
        id: item.id,
        slow: this.outbox.slow,
        cancelled,
        onProgress: (share) =>
          share < 1
            ? progress.setAttribute("value", `${share}`)
            : progress.removeAttribute("value"),
        onNewLink: (restart) => this.link.greeted.listen(restart),
      });
      progress.remove();
      showStored(this.items.get(item), item.stored);
      this.update();
      this.insertReady();
    } catch (error) {
      this.refusals++;
      if (!cancelled.aborted) refuse(item.label, (error as Error).message);
      this.drop(item);
    }
  }

  private addChip(item: Attachment, cancel: AbortController, file?: File): HTMLProgressElement {
    const progress = el("progress", { value: "0", "aria-label": `Uploading ${item.label}` });
    const remove = iconButton("close", `Remove ${item.label}`, () => {
      cancel.abort();
      if (item.stored) postJson("api/uploads/discard", item.stored).catch(() => {});
      this.drop(item);
    });
    const chip = el("li", {}, el("div", {}, el("span", {}, item.label), file && progress), remove);
    if (file) showThumbnail(chip, URL.createObjectURL(file));
    else if (item.stored) showStored(chip, item.stored);
    this.items.set(item, chip);
    this.element.append(chip);
    return progress;
  }

  /** Repeating this is safe: the server knows each id. */
  private insertReady(): void {
    for (const { id, stored, target } of this.items.keys()) {
      if (stored && target)
        this.link.send(newMessage({ id, view: target, files: [stored.name], submit: false }));
    }
  }

  private inserted({ id, outcome, reason }: Receipt): void {
    const item = [...this.items.keys()].find((each) => each.id === id);
    if (!item) return;
    if (outcome === "held")
      return notify("attachment", { text: `The attachment is waiting: ${reason}`, tone: "warn" });
    if (outcome === "failed") refuse(item.label, reason);
    notify("attachment");
    this.drop(item);
  }

  private drop(item: Attachment): void {
    this.items.get(item)?.remove();
    this.items.delete(item);
    this.update();
  }

  private update(): void {
    save("attachments", [...this.items.keys()]);
    this.changed.emit();
  }
}

function refuse(label: string, reason: string): void {
  notify(`upload ${label}`, { text: `${label} was not attached. ${reason}`, tone: "bad" });
}

function showThumbnail(chip: HTMLElement, source: string): void {
  const picture = el("img", { src: source, alt: "", decoding: "async" });
  picture.addEventListener("error", () => picture.remove());
  for (const event of ["load", "error"])
    picture.addEventListener(event, () => URL.revokeObjectURL(source));
  chip.prepend(picture);
}

/** For what the browser could not show itself, such as HEIC. */
function showStored(chip: HTMLElement | undefined, { name, image }: Stored): void {
  if (chip && image && !chip.querySelector("img"))
    showThumbnail(chip, address(`api/uploads/${name}`).href);
}
