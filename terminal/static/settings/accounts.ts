// Signing the agents in and out.
import type { App } from "../app";
import { postJson } from "../base/api";
import { copy } from "../base/clipboard";
import { button, type Child, el, fill } from "../base/dom";
import type { Panel } from "../base/panel";
import { entryForm, messageOf } from "./forms";

interface Way {
  label: string;
  needs: "device" | "code" | "callback";
  first: string;
}
type Attempt = Way & { address: string; code: string; qr: string };
interface Account {
  status: string;
  installed: boolean;
  signed_in: boolean;
  file: string;
  ways: (Way & { method: string })[];
  failure: string;
  attempt: Attempt | null;
}

const RETRY_MS = 2000;
const COPIED_MS = 1500;
const PASTE_BACK = {
  code: ["Sign in there, then paste the code that it shows.", "Code"],
  callback: [
    "Sign in there. It ends on a localhost page that does not load: paste that page's address.",
    "Address that did not load",
  ],
} as const;

export function accountsSection({ link }: App, panel: Panel): HTMLElement {
  const agents = Object.entries(link.state.agents).filter(([name]) => name !== "custom");
  const cards = agents.map(([name, label]) => new Card(name, label, panel).element);
  return el("section", {}, el("h3", {}, "Sign-in"), ...cards);
}

/** It says so itself, since the panel hides the page's toast. */
function copyButton(label: string, text: string): HTMLElement {
  const confirmCopy = (said: string) => {
    fill(element, said);
    setTimeout(() => fill(element, label), COPIED_MS);
  };
  const element = button(label, () => copy(text, confirmCopy));
  return element;
}

export class Card {
  readonly element: HTMLFieldSetElement;
  private readonly status = el("span", { class: "muted", role: "status" }, "Checking…");
  private readonly trouble = el("p", { class: "trouble", role: "alert" });
  private readonly body = el("div", { class: "steps" });
  private shown = "";
  private orders = 0;

  constructor(
    private readonly name: string,
    title: string,
    private readonly panel: Panel,
    private readonly label = title,
    private readonly onChange = () => {},
  ) {
    const head = el("div", { class: "row" }, el("strong", { class: "grow" }, title), this.status);
    this.element = el("fieldset", { "aria-label": label }, head, this.body, this.trouble);
    this.order("look");
  }

  private async order(action: string, text = "", allow_key = false): Promise<void> {
    const number = ++this.orders;
    const isCurrent = () => number === this.orders && this.panel.dialog.isConnected;
    this.element.disabled = action !== "wait";
    if (action !== "wait") fill(this.trouble);
    if (action === "install") fill(this.status, "Installing. This takes a minute or two…");
    try {
      const account = await postJson<Account>(`api/accounts/${this.name}`, {
        action,
        text,
        allow_key,
      });
      if (!isCurrent()) return;
      this.draw(account);
      if (account.attempt) this.order("wait");
    } catch (error) {
      if (!isCurrent()) return;
      if (action !== "wait") fill(this.trouble, messageOf(error));
      // The link drops while a phone shows the other page, so a wait is simply tried again.
      if (action !== "look") setTimeout(() => isCurrent() && this.order("wait"), RETRY_MS);
    }
    this.element.disabled = false;
  }

  private draw(account: Account): void {
    fill(this.status, account.attempt ? "Waiting for you…" : account.status);
    if (account.failure) fill(this.trouble, account.failure);
    const identity = account.attempt?.address ?? account.status;
    if (identity === this.shown) return; // keeps what is half typed
    if (this.shown) this.onChange();
    this.shown = identity;
    const only = (text: string, act: () => unknown) => [el("div", {}, button(text, act))];
    const signOut = () =>
      confirm(`Sign out of ${this.label}? This ends what it is doing.`) && this.order("sign-out");
    if (account.attempt) fill(this.body, ...this.steps(account.attempt));
    else if (account.signed_in) fill(this.body, ...only("Sign out", signOut));
    else if (account.installed) fill(this.body, ...this.choices(account));
    else fill(this.body, ...only("Install", () => this.order("install")));
  }

  private choices({ ways, file }: Account): Child[] {
    const buttons = ways.map(({ label, method }, index) =>
      button(label, () => this.order("start", method), index ? {} : { class: "primary" }),
    );
    const picker = el("input", { type: "file", hidden: "", "aria-label": file });
    const allowKey = el("input", { type: "checkbox" });
    picker.addEventListener("change", async () => {
      const text = await picker.files?.[0]?.slice(0, 100_000).text();
      picker.value = "";
      if (text !== undefined) this.order("import", text, allowKey.checked);
    });
    return [
      ways[0]?.first && el("p", { class: "muted" }, ways[0].first),
      el("div", { class: "row" }, ...buttons),
      file &&
        el(
          "details",
          {},
          el("summary", {}, "Other ways"),
          el(
            "div",
            { class: "steps" },
            ways.some(({ needs }) => needs === "callback") && this.pasteBack("callback"),
            el(
              "div",
              {},
              button(`Import ${file}`, () => picker.click()),
              picker,
            ),
            el("label", { class: "row" }, allowKey, "Even if it holds an API key, billed by use"),
          ),
        ),
    ];
  }

  private steps({ address, code, qr, needs, first }: Attempt): Child[] {
    const link = { href: address, target: "_blank", rel: "noreferrer", class: "button" };
    return [
      first && el("p", { class: "muted" }, first),
      el("p", {}, needs === "device" ? "Open the page and enter this code." : PASTE_BACK[needs][0]),
      code && el("div", { class: "row" }, el("code", {}, code), copyButton("Copy code", code)),
      el(
        "div",
        { class: "row" },
        el("a", link, "Open the sign-in page"),
        copyButton("Copy link", address),
        button("Cancel", () => this.order("cancel")),
      ),
      needs !== "device" && this.pasteBack(needs),
      el("img", { src: qr, alt: "QR code of the sign-in page", width: code ? "160" : "260" }),
    ];
  }

  private pasteBack(needs: keyof typeof PASTE_BACK): HTMLElement {
    return entryForm(PASTE_BACK[needs][1], "Finish", (text) => this.order("paste", text));
  }
}
