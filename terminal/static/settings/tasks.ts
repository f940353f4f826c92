// Where notifications go, how tasks run, and the integration.
import type { App } from "../app";
import { postJson } from "../base/api";
import { button, el, fill } from "../base/dom";
import { labelled, messageOf } from "./forms";

interface Choice {
  model: string;
  effort: string;
}

interface Reply {
  settings: { phone: string; approval_seconds: number; agents: Record<string, Choice> };
  phones: string[];
  problem: string;
  efforts: Record<string, string[]>;
  integration: "missing" | "different" | "installed";
  token: string;
}

const PATIENCE_MINUTES = [1, 10, 30, 60];

export function tasksSection({ link }: App): HTMLElement {
  const content = el("div", { class: "steps" });
  const outcome = el("p", { class: "muted", role: "status" });
  let last: Promise<unknown> = Promise.resolve(); // saves must not overtake each other
  const act = (operation: string, body: object, done: string) => {
    const succeeded = last
      .then(() => postJson(`api/tasks/${operation}`, body))
      .then(() => tell(done, true))
      .catch((error) => tell(messageOf(error), false));
    last = succeeded;
    return succeeded;
  };
  const tell = (text: string, isGood: boolean) => {
    outcome.textContent = text;
    outcome.className = isGood ? "muted" : "trouble";
    return isGood;
  };

  function draw({ settings, phones, efforts, integration, token }: Reply): void {
    const save = (change: object, target: object = settings) => {
      Object.assign(target, change);
      act("save-settings", settings, "Saved.");
    };
    const known = [...new Set([...phones, settings.phone].filter(Boolean))];
    const installed = el("span", { class: "muted" }, "Installed");
    const install = async () => {
      const next = "Restart Home Assistant, then add it under Devices & services.";
      if (await act("install-integration", {}, `Installed. ${next}`))
        installer.replaceWith(installed);
    };
    const installer = button(integration === "missing" ? "Install" : "Update", install, {
      "aria-label": `${integration === "missing" ? "Install" : "Update"} the integration`,
    });
    fill(
      content,
      select(
        "Notify",
        [
          ["", "Home Assistant (a link only)"],
          ...known.map((name): [string, string] => [name, name.replace("mobile_app_", "")]),
        ],
        settings.phone,
        (phone) => save({ phone }),
      ),
      el("span", { class: "muted" }, "An administrator's phone can approve and deny."),
      el(
        "div",
        {},
        button("Send a test", () => act("test-phone", {}, "Sent.")),
      ),
      select(
        "A request expires after",
        PATIENCE_MINUTES.map((minutes) => [`${minutes * 60}`, `${minutes} min`]),
        `${settings.approval_seconds}`,
        (seconds) => save({ approval_seconds: Number(seconds) }),
      ),
      ...Object.entries(efforts).flatMap(([name, levels]) => {
        const choice = settings.agents[name] ?? { model: "", effort: "" };
        settings.agents[name] = choice;
        const label = link.state.agents[name];
        const model = el("input", { placeholder: "Default", autocapitalize: "off" });
        model.value = choice.model;
        model.addEventListener("change", () => save({ model: model.value.trim() }, choice));
        const options = ["", ...levels].map((one): [string, string] => [one, one || "Default"]);
        return [
          labelled(`${label} model`, model),
          select(`${label} effort`, options, choice.effort, (effort) => save({ effort }, choice)),
        ];
      }),
      el(
        "div",
        { class: "row" },
        el("span", { class: "grow" }, "Integration, for automations and Assist"),
        integration === "installed" ? installed : installer,
      ),
      token &&
        el("details", {}, el("summary", {}, "The integration's token"), el("kbd", {}, token)),
    );
  }

  postJson<Reply>("api/tasks/settings").then(
    (reply) => {
      draw(reply);
      tell(reply.problem, true);
    },
    (error) => tell(messageOf(error), false),
  );
  const title = "Notifications and tasks";
  return el(
    "section",
    { class: "tasks", "aria-label": title },
    el("h3", {}, title),
    content,
    outcome,
  );
}

function select(
  label: string,
  options: [value: string, text: string][],
  chosen: string,
  onChange: (value: string) => void,
): HTMLElement {
  const control = el("select");
  for (const [value, text] of options)
    control.add(new Option(text, value, false, value === chosen));
  control.addEventListener("change", () => onChange(control.value));
  return labelled(label, control);
}
