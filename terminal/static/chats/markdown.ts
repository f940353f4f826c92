// A model's Markdown as elements. marked only finds the structure; no HTML is ever parsed.
import { Lexer, type MarkedToken, type Token, type Tokens } from "marked";
import { type Child, el } from "../base/dom";

const MAX_DEPTH = 20;
const ENTITIES: Record<string, string> = { amp: "&", lt: "<", gt: ">", quot: '"', nbsp: "\u00a0" };

export function markdown(source: string): HTMLElement {
  try {
    return el("div", { class: "markdown" }, ...render(Lexer.lex(source), 0));
  } catch {
    return el("pre", {}, source); // nested too deeply even to read
  }
}

function render(tokens: Token[], depth: number): Child[] {
  return tokens.flatMap((token) =>
    depth > MAX_DEPTH ? token.raw : one(token as MarkedToken, depth),
  );
}

function one(token: MarkedToken, depth: number): Child | Child[] {
  const inner = (of: { tokens: Token[] }) => render(of.tokens, depth + 1);
  switch (token.type) {
    case "space":
    case "def":
      return [];
    case "paragraph":
      return el("p", {}, ...inner(token));
    case "heading":
      return el("h4", {}, ...inner(token));
    case "blockquote":
    case "strong":
    case "em":
    case "del":
      return el(token.type, {}, ...inner(token));
    case "br":
    case "hr":
      return el(token.type);
    case "code":
      return el("pre", { tabindex: "0" }, token.text);
    case "codespan":
      return el("code", {}, token.text);
    case "checkbox":
      return token.checked ? "☑ " : "☐ ";
    case "escape":
      return token.text;
    case "list": {
      const items = token.items.map((item) => el("li", {}, ...inner(item)));
      return token.ordered
        ? el("ol", { start: `${token.start}` }, ...items)
        : el("ul", {}, ...items);
    }
    case "table": {
      const row = (tag: "th" | "td", cells: Tokens.TableCell[]) =>
        el("tr", {}, ...cells.map((cell) => el(tag, {}, ...inner(cell))));
      return el(
        "table",
        {},
        row("th", token.header),
        ...token.rows.map((cells) => row("td", cells)),
      );
    }
    case "link":
      return link(token.href, inner(token));
    case "image": // loading it would tell its server whatever the address holds
      return link(token.href, [token.text || token.href]);
    case "text":
      if (token.tokens) return render(token.tokens, depth + 1);
      return token.text.replace(/&([a-z]+);/g, (all, name) =>
        Object.hasOwn(ENTITIES, name) ? (ENTITIES[name] as string) : all,
      );
    default:
      return token.raw;
  }
}

function link(href: string, label: Child[]): Child | Child[] {
  if (!/^https?:\/\//i.test(href)) return label;
  return el("a", { href, title: href, target: "_blank", rel: "noopener noreferrer" }, ...label);
}
