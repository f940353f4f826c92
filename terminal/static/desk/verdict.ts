// The check's verdict, and the smallest step that applies the changes.
import { Refusal } from "../base/api";
import { type Child, el } from "../base/dom";
import { call, type Desk, messageOf } from "./desk";
import { fold, list, plural, redraw, tag, when } from "./parts";
import type { Issue, Offer, Overview, Verdict } from "./types";
import { undo } from "./undo";

const SETTLE_MS = 1000; // after a turn, the agent's own hook is usually checking already
const QUOTED = 15;
const LOOKS = {
  passed: ["good", "The check passed"],
  failed: ["bad", "The check failed"],
  incomplete: ["warn", "Only partly checked"],
} as const;

export class VerdictCard {
  readonly element = el("section", { class: "card stack", "aria-label": "Check", hidden: "" });
  private readonly backup = el("input", { type: "checkbox" });
  private overview: Overview | null = null;
  private offer: Offer | undefined;
  private isChecking = false;
  private failure = "";
  private timer = 0;

  constructor(
    private readonly desk: Desk,
    closed: AbortSignal,
  ) {
    closed.addEventListener("abort", () => clearTimeout(this.timer));
    desk.onState(({ changes }) => {
      const isNew = changes?.verdict?.time !== this.overview?.verdict?.time;
      this.overview = changes;
      clearTimeout(this.timer);
      if (changes?.can_check && changes.is_stale && !this.isInTurn && !this.failure) {
        this.timer = setTimeout(() => this.check(), changes.verdict ? SETTLE_MS : 0);
      }
      if (isNew) this.askForOffer();
      this.draw();
    });
  }

  private get isInTurn(): boolean {
    return !!this.overview?.entries.some((entry) => entry.state === "running");
  }

  private async check(): Promise<void> {
    if (this.isChecking) return;
    this.isChecking = true;
    this.draw();
    this.failure = await call("check").then(() => "", messageOf);
    this.isChecking = false;
    this.desk.follow(); // files may have changed again meanwhile
    this.draw();
  }

  private async askForOffer(): Promise<void> {
    this.offer = undefined;
    const { time } = this.overview?.verdict ?? {};
    const offer = await call("offer").catch(() => undefined);
    if (time === this.overview?.verdict?.time) this.offer = offer;
    this.draw();
  }

  private draw(): void {
    const { overview, offer, isChecking, failure, isInTurn } = this;
    this.element.hidden = !overview?.can_check;
    const verdict = overview?.is_stale ? null : overview?.verdict;
    const waiting = isChecking || (!verdict && !isInTurn && !failure);
    const [tone, headline] = verdict && !waiting ? LOOKS[verdict.status] : ["", "Not checked yet"];
    this.element.className = `card stack ${tone}`;
    redraw(this.element, [verdict, offer, waiting, failure, isInTurn], () => [
      el(
        "div",
        { class: "row" },
        el("h3", { class: "grow", "aria-live": "polite" }, waiting ? "Checking…" : headline),
        verdict && el("span", { class: "muted time" }, when(verdict.time)),
        this.desk.action(verdict ? "Check again" : "Check now", () => this.check()),
      ),
      failure && el("p", { class: "bad" }, failure),
      !verdict && isInTurn && el("p", { class: "muted" }, "It is checked when the turn ends."),
      ...(verdict && !waiting ? [...problems(verdict), ...this.steps(verdict)] : []),
    ]);
  }

  private steps(verdict: Verdict): Child[] {
    const { desk, offer } = this;
    const { entry: id, issues } = verdict;
    const errors = issues.filter((issue) => issue.severity === "error");
    const quoted = errors.slice(0, QUOTED).map((issue) => `${place(issue)} ${issue.message}`);
    const canReload = offer?.can_reload;
    const needsRestart = offer?.can_restart && offer.restart_for.length > 0;
    const buttons = [
      id !== null &&
        errors.some((issue) => issue.is_new) &&
        desk.action("Undo and reload", () => undo(desk, { id, reload: true }), PRIMARY),
      errors.length > 0 &&
        desk.action("Ask the agent", () =>
          desk.askAgent(`Please fix what the configuration check found:\n${quoted.join("\n")}`),
        ),
      canReload &&
        desk.action(
          `Reload ${partsOf(offer.reloads)}`,
          () => this.reload(),
          needsRestart || errors.length ? {} : PRIMARY,
        ),
      offer?.can_restart &&
        (needsRestart || canReload) &&
        desk.action("Restart", () => this.restart(), needsRestart ? PRIMARY : {}),
      (canReload || needsRestart) && desk.action("Already applied", () => this.apply("dismiss")),
    ];
    return [
      needsRestart && el("p", {}, `Changes to ${offer.restart_for.join(", ")} need a restart.`),
      buttons.some(Boolean) && el("div", { class: "row" }, ...buttons),
      (canReload || needsRestart) &&
        offer.can_back_up &&
        el("label", { class: "row" }, this.backup, "Make a backup first"),
    ];
  }

  private async apply<Name extends "reload" | "restart" | "dismiss">(name: Name) {
    const reply = await call(name, { backup: this.backup.checked });
    this.askForOffer();
    return reply;
  }

  private async reload(): Promise<void> {
    const done = await this.apply("reload");
    this.desk.tell("good", el("p", {}, `Reloaded ${partsOf(done) || "nothing"}.`));
  }

  private async restart(): Promise<void> {
    if (!confirm("Restart Home Assistant? Automations stop until it is back.")) return;
    try {
      await this.apply("restart");
      this.desk.tell("good", el("p", {}, "Home Assistant was told to restart."));
    } catch (error) {
      // This page is served through Home Assistant, so the answer may go down with it.
      if (error instanceof Refusal && error.status <= 500) throw error;
      this.desk.tell("warn", el("p", {}, "No answer came, as when Home Assistant is restarting."));
    }
  }
}

const PRIMARY = { class: "primary" };
const place = ({ file, line }: Issue) => (file ? `${file}:${line}` : "");

/** "frontend.reload_themes" is "themes", and "input_boolean.reload" is "input boolean". */
function partsOf(actions: string[]): string {
  const names = actions.map((action) => action.replace(/^.*\.reload_|\.reload$/, ""));
  const spoken = names.map((name) => name.replace(/^(automation|script|scene)$/, "$1s"));
  return spoken.length > 3 ? `${spoken.length} parts` : spoken.join(", ").replaceAll("_", " ");
}

function problems({ issues, more, unchecked }: Verdict): Child[] {
  const item = (issue: Issue) =>
    el(
      "span",
      {},
      issue.is_new && tag("new", issue.severity === "error" ? "bad" : "warn"),
      issue.file && el("code", {}, `${place(issue)} `),
      issue.message,
    );
  const fresh = issues.filter((issue) => issue.is_new);
  const old = issues.filter((issue) => !issue.is_new);
  const before = fold("old", `${plural(old.length, "problem")} from before`, list(old.map(item)));
  before.open = !fresh.length && old.some((issue) => issue.severity === "error");
  return [
    unchecked && el("p", { class: "muted" }, unchecked),
    fresh.length > 0 && list(fresh.map(item)),
    old.length > 0 && before,
    more > 0 && el("p", { class: "muted" }, `${plural(more, "more problem")} not listed.`),
  ];
}
