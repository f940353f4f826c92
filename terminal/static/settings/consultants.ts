// Who may be asked for a second opinion, and Mall Cop's review.
import type { App } from "../app";
import { postJson } from "../base/api";
import { el, fill } from "../base/dom";
import type { Panel } from "../base/panel";
import { Card } from "./accounts";
import { labelled, messageOf } from "./forms";

interface Consultant {
  name: string;
  label: string;
  vendor: string;
  default_model: string;
  efforts: string[];
  choice: { enabled: boolean; model: string; effort: string };
}
interface Description {
  consultants: Consultant[];
  review: { reviewer: string; daily_review: boolean };
}
/** Resolves to whether the value was stored. */
type Save<Value> = (value: Value) => Promise<boolean>;

const ABOUT =
  "Other models that you or the agent can ask for a second opinion, with the consult command. Each gets the question and a read-only copy of your configuration, less its secrets.";

const describe = () => postJson<Description>("api/consultants/describe");

export function consultantsSection(_: App, panel: Panel): HTMLElement {
  const trouble = el("p", { class: "trouble", role: "alert" });
  const about = el("p", { class: "muted" }, ABOUT);
  const section = el("section", {}, el("h3", {}, "Consultants"), about, trouble);
  describe().then(
    (found) => section.append(...found.consultants.map((one) => card(one, panel)), mallCop(found)),
    (error) => fill(trouble, messageOf(error)),
  );
  return section;
}

function card({ name, label, vendor, choice, ...offer }: Consultant, panel: Panel): HTMLElement {
  const { trouble, save } = saver();
  const model = el("input", {
    value: choice.model,
    autocapitalize: "off",
    spellcheck: "false",
  });
  model.addEventListener("change", () => save({ name, choice: { model: model.value.trim() } }));
  const blank = el("p", { class: "muted" });
  const showDefault = (text: string) => {
    model.placeholder = text;
    fill(blank, `Blank means ${text}.`);
  };
  // A sign-in may bring another default.
  const lookAgain = () =>
    describe().then(
      ({ consultants }) => {
        for (const one of consultants) if (one.name === name) showDefault(one.default_model);
      },
      (error) => fill(trouble, messageOf(error)),
    );
  showDefault(offer.default_model);
  const efforts = offer.efforts.map((effort): [string, string] => [effort, effort]);
  const details = el("div", { class: "steps" });
  const show = (isEnabled: boolean) => {
    details.hidden = !isEnabled;
    if (!isEnabled || details.hasChildNodes()) return; // a look at a sign-in starts its program
    details.append(
      new Card(name, "Account", panel, label, lookAgain).element,
      labelled("Model", model),
      blank,
      select("Reasoning effort", [["", "The model's own"], ...efforts], choice.effort, (effort) =>
        save({ name, choice: { effort } }),
      ),
    );
  };
  const consent = check(`${label}: send data to ${vendor}`, choice.enabled, async (enabled) => {
    const isStored = await save({ name, choice: { enabled } });
    if (isStored) show(enabled);
    return isStored;
  });
  show(choice.enabled);
  return el("fieldset", { "aria-label": `Consult ${label}` }, consent, details, trouble);
}

function mallCop({ consultants, review }: Description): HTMLElement {
  const { trouble, save } = saver();
  const names = consultants.map(({ name, label }): [string, string] => [name, label]);
  return el(
    "fieldset",
    { "aria-label": "Mall Cop" },
    el("strong", {}, "Mall Cop"),
    select("Reviewer", [["", "The first that is ready"], ...names], review.reviewer, (reviewer) =>
      save({ review: { reviewer } }),
    ),
    check("Review once a day, when Change Desk opens", review.daily_review, (daily_review) =>
      save({ review: { daily_review } }),
    ),
    trouble,
  );
}

/** One change after another, so that the last one made is the one that stands. */
function saver(): { trouble: HTMLElement; save: Save<object> } {
  const trouble = el("p", { class: "trouble", role: "alert" });
  let queue = Promise.resolve(true);
  const send = async (change: object) => {
    const failure = await postJson("api/consultants/change", change).then(() => "", messageOf);
    fill(trouble, failure && `Not saved. ${failure}`);
    return !failure;
  };
  return { trouble, save: (change) => (queue = queue.then(() => send(change))) };
}

function check(label: string, isChecked: boolean, save: Save<boolean>): HTMLElement {
  const box = el("input", { type: "checkbox" });
  box.checked = isChecked;
  box.addEventListener("change", async () => {
    const wanted = box.checked;
    if (!(await save(wanted))) box.checked = !wanted;
  });
  return labelled(label, box);
}

function select(label: string, options: [string, string][], value: string, save: Save<string>) {
  const field = el("select", {}, ...options.map(([value, text]) => el("option", { value }, text)));
  field.value = value;
  field.addEventListener("change", () => save(field.value));
  return labelled(label, field);
}
