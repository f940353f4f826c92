// Change Desk. Where there is room it stands beside the terminal, which stays in use.
import type { App } from "../app";
import { addStyles, button, el } from "../base/dom";
import { buildPanel, type Panel } from "../base/panel";
import { Desk } from "./desk";
import css from "./desk.css";
import { Health, needsAttention } from "./health";
import { MallCop } from "./mall-cop";
import { turnsView } from "./turns";
import { undo } from "./undo";
import { VerdictCard } from "./verdict";

const roomy = matchMedia("(min-width: 1000px)");
let current: { panel: Panel; desk: Desk } | undefined;

addStyles(css);

/** Closes it if it is open. */
export function open(app: App): void {
  if (current) return current.panel.close();
  const panel = buildPanel("Change Desk");
  const { dialog } = panel;
  const life = new AbortController();
  const desk = new Desk(app, life.signal, () => isBeside || panel.close());
  const isBeside = roomy.matches;
  current = { panel, desk };
  dialog.classList.add("desk");
  panel.body.append(
    ...desk.banners,
    new VerdictCard(desk, life.signal).element,
    ...pages(desk, life.signal),
  );

  const makeRoom = (isWanted: boolean) => {
    document.body.classList.toggle("beside-desk", isWanted);
    dispatchEvent(new Event("resize"));
  };
  dialog.addEventListener("close", () => {
    current = undefined;
    life.abort();
    if (isBeside) makeRoom(false);
  });
  if (isBeside) {
    dialog.show();
    makeRoom(true);
    dialog.addEventListener("keydown", ({ key }) => key === "Escape" && panel.close());
    roomy.addEventListener("change", panel.close, { signal: life.signal });
  } else dialog.showModal();
  desk.follow();
}

/** Leaves it open if it is open, and begins to undo that change if one is given. */
export function show(app: App, change?: number): void {
  if (!current) open(app);
  const desk = current?.desk;
  if (desk && change) desk.action("Undo", () => undo(desk, { id: change })).click();
}

function pages(desk: Desk, closed: AbortSignal): HTMLElement[] {
  const turns = turnsView(desk);
  const health = new Health(desk, new MallCop(desk, closed).element);
  const show = (isHealth: boolean) => {
    turns.hidden = isHealth;
    health.element.hidden = !isHealth;
    toChanges.ariaPressed = `${!isHealth}`;
    toHealth.ariaPressed = `${isHealth}`;
    if (isHealth) health.shown();
  };
  const toChanges = button("Changes", () => show(false));
  const toHealth = button("Health", () => show(true));
  desk.onState(({ monitor }) => {
    const count = monitor?.findings.filter(needsAttention).length;
    toHealth.textContent = count ? `Health (${count})` : "Health";
  });
  show(false);
  return [el("div", { class: "pages" }, toChanges, toHealth), turns, health.element];
}
