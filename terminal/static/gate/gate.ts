// What a browser without a grant gets through ingress. It earns one, unseen if it can.
import { getJson, postJson, Refusal } from "../base/api";
import { byId } from "../base/dom";
import { askHomeAssistant } from "../base/frontend";
import { applyTheme } from "../base/theme";

const PATIENCE_MS = 12_000;
const RETRY_MS = 3000;
const { event, ticket, challenge } = JSON.parse(byId("first").textContent);

function say(text: string): void {
  byId("said").textContent = text;
}

async function present(evidence: object): Promise<void> {
  await postJson("grant", evidence);
  // Without this look, a browser that drops cookies would reload for ever.
  const [visit] = performance.getEntriesByType("navigation") as PerformanceNavigationTiming[];
  if (visit?.type !== "navigate")
    await getJson("api/state").catch(() => {
      throw new Error("The browser did not keep our cookie. Allow cookies, then reload.");
    });
  location.reload();
}

async function prove(): Promise<void> {
  // Side by side, since the server waits for the event.
  const proof = { type: "fire_event", event_type: event, event_data: { challenge } };
  await Promise.all([askHomeAssistant(proof), present({ ticket })]);
}

function offerCode(reason: string): void {
  if (!byId("fallback").hidden) return;
  say(reason);
  byId("fallback").hidden = false;
  postJson("grant").catch(({ message }) => say(message));
}

function attempt(): void {
  const slow = setTimeout(() => offerCode("Home Assistant has not answered."), PATIENCE_MS);
  prove().catch((error) => {
    clearTimeout(slow);
    if (error?.code === "unauthorized")
      return say("This is only for Home Assistant administrators.");
    offerCode(error?.message ?? "Home Assistant could not be asked who you are.");
    // While Core starts, its page is up before the add-on can reach it.
    if (error instanceof Refusal && error.status === 503) setTimeout(attempt, RETRY_MS);
  });
}

applyTheme();
attempt();
byId("fallback").addEventListener("submit", (submission) => {
  submission.preventDefault();
  present({ code: byId<HTMLInputElement>("code").value }).catch(({ message }) => say(message));
});
