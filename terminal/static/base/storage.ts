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
