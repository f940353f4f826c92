// Small pieces of wording and layout, and what the parts of the panel share.
import { type ComponentChildren, createContext } from "preact";
import { useContext } from "preact/hooks";
import { Button, type Children } from "../panels/widgets";

export interface News {
  tone: "good" | "warn" | "bad";
  content: ComponentChildren;
}

export interface Desk {
  /** Show this at the top of the panel. With nothing, take the last news away. */
  tell(news?: News): void;
  /** Put text into the agent's prompt, unsent: it may quote a device or a log. */
  askAgent(text: string): Promise<void>;
}

export const DeskContext = createContext({} as Desk);
export const useDesk = () => useContext(DeskContext);

export const plural = (count: number, noun: string) =>
  `${count.toLocaleString()} ${noun}${count === 1 ? "" : "s"}`;

export const some = (names: string[], count: number) =>
  names.join(", ") + (count > names.length ? ` and ${count - names.length} more` : "");

export function when(seconds: number): string {
  if (!seconds) return "Now";
  const date = new Date(seconds * 1000);
  const isToday = date.toDateString() === new Date().toDateString();
  const day = isToday ? {} : ({ month: "short", day: "numeric" } as const);
  return date.toLocaleString([], { ...day, hour: "numeric", minute: "2-digit" });
}

export const Tag = ({ tone = "", children }: Children & { tone?: string }) => (
  <span class={`tag ${tone}`}>{children}</span>
);

export const List = ({ items }: { items: ComponentChildren[] }) => (
  <ul>
    {items.map((item) => (
      <li>{item}</li>
    ))}
  </ul>
);

export const Fold = ({ label, open, children }: Children & { label: string; open?: boolean }) => (
  <details open={open}>
    <summary>{label}</summary>
    {children}
  </details>
);

export function AskAgent({ text }: { text: string }) {
  const { askAgent } = useDesk();
  return <Button onClick={() => askAgent(text)}>Ask the agent</Button>;
}
