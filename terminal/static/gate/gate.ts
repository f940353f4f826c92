// What a browser without a grant gets through ingress. It earns one, unseen if it can.
import { getJson, postJson } from "../base/api";
import { byId } from "../base/dom";
import { applyTheme } from "../base/theme";

interface Frontend {
  hassConnection?: Promise<{ conn: { sendMessagePromise(message: object): Promise<unknown> } }>;
}

const PATIENCE_MS = 10_000;
const { event, ticket, challenge } = JSON.parse(byId("first").textContent);

function say(text: string): void {
  byId("said").textContent = text;
}

async function present(evidence: object): Promise<void> {
  await postJson("grant", evidence);
  // Without this look, a browser that drops cookies would reload for ever.
  await getJson("api/state").catch(() => {
    throw new Error("The browser did not keep our cookie. Allow cookies, then reload.");
  });
  location.reload();
}

async function prove(): Promise<void> {
  const connection = (parent as Frontend).hassConnection;
  if (!connection)
    throw new Error("Home Assistant is not around this page to confirm who you are.");
  const { conn } = await connection;
  await conn.sendMessagePromise({
    type: "fire_event",
    event_type: event,
    event_data: { challenge },
  });
  await present({ ticket });
}

function offerCode(reason: string): void {
  say(reason);
  byId("fallback").hidden = false;
  postJson("grant").catch(({ message }) => say(message));
}

applyTheme();
const slow = setTimeout(() => offerCode("Home Assistant has not answered."), PATIENCE_MS);
prove().catch((error) => {
  clearTimeout(slow);
  if (error?.code === "unauthorized") say("This is only for Home Assistant administrators.");
  else offerCode(error?.message ?? "Home Assistant could not be asked who you are.");
});
byId("fallback").addEventListener("submit", (submission) => {
  submission.preventDefault();
  present({ code: byId<HTMLInputElement>("code").value }).catch(({ message }) => say(message));
});
