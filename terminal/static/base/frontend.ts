// Home Assistant's own page, when we are its panel.

interface Frontend {
  hassConnection?: Promise<{ conn: { sendMessagePromise(message: object): Promise<unknown> } }>;
}

const INGRESS = "/api/hassio_ingress/";

export const isInPanel = !!frameElement && location.pathname.startsWith(INGRESS);

/** Send a command over Home Assistant's connection, as the user who is signed in there. */
export async function askHomeAssistant(message: object): Promise<unknown> {
  const connection = isInPanel && (parent as Frontend).hassConnection;
  if (!connection) throw new Error("Only Home Assistant can confirm who you are.");
  return (await connection).conn.sendMessagePromise(message);
}

/** Replace an expired ingress session. The panel would, but only on its next minute. */
export async function renewSession(): Promise<void> {
  const command = { type: "supervisor/api", endpoint: "/ingress/session", method: "post" };
  const { session } = (await askHomeAssistant(command)) as { session: string };
  const secure = location.protocol === "https:" ? "; secure" : "";
  // biome-ignore lint/suspicious/noDocumentCookie: the Cookie Store API needs HTTPS
  document.cookie = `ingress_session=${session}; path=${INGRESS}; samesite=strict${secure}`;
}
