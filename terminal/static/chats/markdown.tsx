// A model's Markdown as elements. marked only finds the structure; no HTML is ever parsed.
import { Lexer, type MarkedToken, type Token, type Tokens } from "marked";
import { type ComponentChildren, h } from "preact";
import { useMemo } from "preact/hooks";

const MAX_DEPTH = 20;
const ENTITIES: Record<string, string> = { amp: "&", lt: "<", gt: ">", quot: '"', nbsp: "\u00a0" };

export function Markdown({ source }: { source: string }) {
  return useMemo(() => {
    try {
      return <div class="markdown">{render(Lexer.lex(source), 0)}</div>;
    } catch {
      return <pre>{source}</pre>; // nested too deeply even to read
    }
  }, [source]);
}

function render(tokens: Token[], depth: number): ComponentChildren {
  return tokens.map((token) => (depth > MAX_DEPTH ? token.raw : one(token as MarkedToken, depth)));
}

function one(token: MarkedToken, depth: number): ComponentChildren {
  const inner = (of: { tokens: Token[] }) => render(of.tokens, depth + 1);
  switch (token.type) {
    case "space":
    case "def":
      return null;
    case "paragraph":
      return <p>{inner(token)}</p>;
    case "heading":
      return <h4>{inner(token)}</h4>;
    case "blockquote":
    case "strong":
    case "em":
    case "del":
      return h(token.type, {}, inner(token));
    case "br":
    case "hr":
      return h(token.type, {});
    case "code":
      return <pre tabIndex={0}>{token.text}</pre>;
    case "codespan":
      return <code>{token.text}</code>;
    case "checkbox":
      return token.checked ? "☑ " : "☐ ";
    case "escape":
      return token.text;
    case "list": {
      const items = token.items.map((item) => <li>{inner(item)}</li>);
      return token.ordered ? <ol start={Number(token.start)}>{items}</ol> : <ul>{items}</ul>;
    }
    case "table": {
      const row = (tag: "th" | "td", cells: Tokens.TableCell[]) => (
        <tr>{cells.map((cell) => h(tag, {}, inner(cell)))}</tr>
      );
      return <table>{[row("th", token.header), token.rows.map((one) => row("td", one))]}</table>;
    }
    case "link":
      return link(token.href, inner(token));
    case "image": // loading it would tell its server whatever the address holds
      return link(token.href, token.text || token.href);
    case "text":
      if (token.tokens) return render(token.tokens, depth + 1);
      return token.text.replace(/&([a-z]+);/g, (all, name) =>
        Object.hasOwn(ENTITIES, name) ? (ENTITIES[name] as string) : all,
      );
    default:
      return token.raw;
  }
}

function link(href: string, label: ComponentChildren): ComponentChildren {
  if (!/^https?:\/\//i.test(href)) return label;
  return (
    <a href={href} title={href} target="_blank" rel="noopener noreferrer">
      {label}
    </a>
  );
}
