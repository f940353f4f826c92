// What the browser remembers. It may refuse (private mode, a foreign frame, a full store).

const keyOf = (name: string) => `agent-terminal:1:${name}`; // 1 is the format's version

export function load<Value>(name: string, fallback: Value): Value {
  try {
    return JSON.parse(localStorage.getItem(keyOf(name)) ?? "null") ?? fallback;
  } catch {
    return fallback;
  }
}

export function save(name: string, value: unknown): boolean {
  try {
    localStorage.setItem(keyOf(name), JSON.stringify(value));
    return true;
  } catch {
    return false;
  }
}

/** Each browser tab keeps its view. The address cannot: Home Assistant sets that of its frame. */
export function rememberView(view: string, name = "view"): void {
  try {
    sessionStorage.setItem(keyOf(name), view);
  } catch {}
}

export function lastView(name = "view"): string | null {
  try {
    return sessionStorage.getItem(keyOf(name));
  } catch {
    return null;
  }
}
