// Finds a phrase in terminal text, also where an agent has wrapped it.

const EDGE_SLACK = 4; // agents wrap a little short of the edge
// Within a word, only a line that was wrapped goes on. `findPhrase` ends those with \r.
const IN_WORD = "(?: *\\r[ │]*)?";
const BETWEEN_WORDS = "[\\s│]+";

export interface Span {
  start: number;
  end: number;
}

export function findPhrase(text: string, phrase: string, cols: number): Span[] {
  const words = phrase.split(/\s+/).map((word) => [...word].map(literally).join(IN_WORD));
  if (!words.some(Boolean)) return [];
  const isWrapped = (line: string) => line.length >= cols - EDGE_SLACK || /(\w-|\/)$/.test(line);
  const marked = text
    .split("\n")
    .map((line) => line + (isWrapped(line.trimEnd()) ? "\r" : "\n"))
    .join("");
  // A space at either end stands for one character, or a long run would be searched again and again.
  const ends = (word: string | undefined) => (word ? "" : "\\s");
  const source = ends(words[0]) + words.filter(Boolean).join(BETWEEN_WORDS) + ends(words.at(-1));
  return Array.from(marked.matchAll(new RegExp(source, "gi")), ({ index, 0: found }) => ({
    start: index,
    end: index + found.length,
  }));
}

const literally = (character: string) => character.replace(/[\\^$.*+?()[\]{}|]/, "\\$&");
