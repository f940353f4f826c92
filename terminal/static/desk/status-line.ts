// One line under the terminal: what the latest turn changed, the verdict, and what to do next.
import type { App } from "../app";
import { loadModule } from "../base/api";
import { addStyles, button, byId, el } from "../base/dom";
import { iconButton } from "../base/icons";
import { complain, notify, toast } from "../base/notices";
import { load, save } from "../base/storage";
import { desk, type StatusLine, type Summary } from "../panels/operations";
import css from "./status-line.css";

const DISMISSED = "dismissed-change";
const VERDICTS = { "": "", passed: "passed", failed: "failed", incomplete: "partly checked" };
let line: HTMLElement | undefined;
let latest = 0;
let stopListening: (() => unknown) | undefined;

addStyles(css);

export async function refresh(app: App): Promise<void> {
  const number = ++latest;
  const status = await desk.status();
  if (number !== latest) return;
  const problem = status.problem && ({ text: status.problem, tone: "warn" } as const);
  notify("checkpoints", problem || undefined);
  line?.remove();
  const { entry, is_applied } = status;
  if (!entry || load(DISMISSED, "") === keyOf(entry)) return;
  if (entry.undone === "fully" && is_applied) return;
  line = draw(app, entry, status);
  byId("dock").prepend(line);
  const makeWay = () => line?.toggleAttribute("hidden", !!app.link.state.agent.dialog);
  stopListening?.();
  stopListening = app.link.changed.listen(makeWay);
  makeWay();
}

const keyOf = ({ id, time, undone }: Summary) => `${id} ${time} ${undone}`;

function draw(app: App, entry: Summary, { verdict, is_applied }: StatusLine): HTMLElement {
  const show = async (undo: boolean) =>
    (await loadModule(import("./panel"))).showEntry(app, { id: entry.id, undo });
  const apply = async () => {
    const offer = await desk.offer();
    if (!offer.can_reload || offer.restart_for.length) return show(false);
    const { not_working } = await desk.reload({});
    toast(not_working.length ? `Applied, but ${not_working.join(", ")}` : "Applied");
  };
  const action = (label: string, work: () => Promise<unknown>) => {
    const made = button(label, async () => {
      made.disabled = true;
      await work().catch(complain);
      made.disabled = false;
    });
    return made;
  };
  const more = entry.count > 1 ? ` +${entry.count - 1}` : "";
  const what = `${entry.undone === "fully" ? "Undone: " : ""}${entry.names[0] ?? ""}`;
  const state = [VERDICTS[verdict] && `Check ${VERDICTS[verdict]}`, !is_applied && "not live"];
  return el(
    "section",
    { id: "change", "aria-label": "Latest change" },
    el(
      "p",
      { class: "grow", role: "status" },
      el("span", { class: "what" }, el("span", {}, what), more),
      el(
        "span",
        { class: verdict === "failed" ? "bad" : "muted" },
        state.filter(Boolean).join(", "),
      ),
    ),
    !is_applied && verdict !== "failed" && action("Apply", apply),
    action("Review", () => show(false)),
    entry.undone !== "fully" && action("Undo", () => show(true)),
    iconButton("close", "Dismiss", () => {
      save(DISMISSED, keyOf(entry));
      line?.remove();
    }),
  );
}
