// Every address is relative, so the page works under any prefix.

/** A frame on another site gets no cookie, so there the token goes with each request. */
const token = window.top === window ? null : new URLSearchParams(location.search).get("token");

export function address(path: string, query: Record<string, string | number> = {}): URL {
  const url = new URL(path, location.href);
  for (const [name, value] of Object.entries(token ? { ...query, token } : query)) {
    url.searchParams.set(name, String(value));
  }
  return url;
}

export class Refusal extends Error {
  constructor(
    message: string,
    readonly status: number,
  ) {
    super(message);
  }
}

/** Rejects with an error whose message can be shown. */
export async function request(url: URL, init?: RequestInit): Promise<Response> {
  const response = await fetch(url, init).catch(() => {
    throw new Error("The server cannot be reached.");
  });
  if (!response.ok) throw new Refusal(await response.text(), response.status);
  return response;
}

export async function getJson<Reply>(
  path: string,
  query?: Record<string, string | number>,
): Promise<Reply> {
  return (await request(address(path, query))).json();
}

export async function postJson<Reply>(path: string, body: unknown = {}): Promise<Reply> {
  return (await request(address(path), { method: "POST", body: JSON.stringify(body) })).json();
}
