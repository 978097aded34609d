import { parse, TomlError } from "smol-toml";
import type { VouchError } from "../errors.js";
import {
  addPlace,
  checkDepth,
  type Place,
  quoteKey,
  strayTextIn,
  syntaxError,
  type Tree,
  tooDeep,
} from "./tree.js";

const KEY_PART = /[ \t]*(?:([\w-]+)|'([^'\n]*)'|"((?:[^"\\\n]|\\.){0,1000})")[ \t]*(\.?)/y;
const TOKEN = /"""|'''|\[\[?|[^\s]|\n/g;

export function parseToml(text: string, name: string): Tree {
  let value: unknown;
  try {
    value = parse(text, { integersAsBigInt: "asNeeded" });
  } catch (error) {
    throw error instanceof TomlError ? explain(error, text, name) : error;
  }
  checkDepth(value, name);
  return { value, root: outline(text), duplicates: [] };
}

function explain(error: TomlError, text: string, name: string): VouchError {
  // The first line is a fixed phrase. The lines after it quote the file.
  const [phrase = ""] = error.message.replace("Invalid TOML document: ", "").split("\n", 1);
  if (phrase.includes("nested")) return tooDeep(name);
  const line = text.split("\n", error.line).at(-1) ?? "";
  let cause = strayTextIn(line.slice(error.column - 1)) ?? phrase;
  if (phrase.includes("redefine")) {
    cause = `duplicate key ${quoteKey(readKey(line, error.column - 1).parts.join("."))}`;
  } else if (phrase.includes("escape")) {
    cause = `${phrase} (write a backslash as \\\\, or use single quotes)`;
  }
  return syntaxError(name, "TOML", error, cause);
}

/** Finds where each table and key is written in valid TOML, since the parser keeps no positions. */
function outline(text: string): Place {
  const root: Place = { line: 1, offset: 0 };
  let table = root;
  /** The key whose value is being read, or undefined between statements. */
  let current: Place | undefined;
  /** What each open `{` belongs to, and null for each open `[`. */
  const open: (Place | null)[] = [];
  let line = 1;

  function enter(from: Place, offset: number): Place {
    const { parts, end } = readKey(text, offset);
    TOKEN.lastIndex = Math.max(end, TOKEN.lastIndex);
    return parts.reduce((parent, part) => childOf(latestItemOf(parent), part, { line, offset }), from);
  }

  TOKEN.lastIndex = 0;
  for (let match = TOKEN.exec(text); match; match = TOKEN.exec(text)) {
    const [token] = match;
    const after = match.index + token.length;
    if (token === "\n") {
      line++;
      if (open.length === 0) current = undefined;
    } else if (token === "#") {
      TOKEN.lastIndex = endOf("\n", text, after) - 1;
    } else if (token === "}" || token === "]") {
      current = open.pop() ?? current;
    } else if (!current && token.startsWith("[")) {
      table = enter(root, after);
      if (token === "[[") table = childOf(table, table.children?.size ?? 0, { line, offset: match.index });
    } else if (!current) {
      current = enter(open.at(-1) ?? table, match.index);
    } else if (token.startsWith("[")) {
      open.push(...Array.from(token, () => null));
    } else if (token === "{") {
      // What is inside a list takes the list's line.
      open.push(open.at(-1) === null ? { line, offset: match.index } : current);
      current = undefined;
    } else if (token === "," && open.at(-1)) {
      current = undefined;
    } else if (/^["']/.test(token)) {
      TOKEN.lastIndex = endOfString(token, text, after);
      line += text.slice(after, TOKEN.lastIndex).split("\n").length - 1;
    }
  }
  return root;
}

function childOf(parent: Place, step: string | number, place: Place): Place {
  const known = parent.children?.get(step);
  if (!known) addPlace(parent, step, place);
  return known ?? place;
}

/** After `[[list]]`, the name `list` stands for the list's latest item. */
function latestItemOf(place: Place): Place {
  return place.children?.get(place.children.size - 1) ?? place;
}

function readKey(text: string, start: number): { parts: string[]; end: number } {
  const parts: string[] = [];
  let end = start;
  KEY_PART.lastIndex = start;
  for (let match = KEY_PART.exec(text); match; match = match[4] ? KEY_PART.exec(text) : null) {
    parts.push(match[1] ?? match[2] ?? unescaped(match[3] ?? ""));
    end = KEY_PART.lastIndex;
  }
  return { parts, end };
}

function unescaped(key: string): string {
  try {
    return JSON.parse(`"${key}"`);
  } catch {
    // TOML has a few escapes that JSON lacks. Such a key takes its table's line.
    return key;
  }
}

function endOf(mark: string, text: string, from: number): number {
  const index = text.indexOf(mark, from);
  return (index < 0 ? text.length : index) + mark.length;
}

function endOfString(quote: string, text: string, from: number): number {
  let index = from;
  while (index < text.length && !text.startsWith(quote, index)) {
    index += quote[0] === '"' && text[index] === "\\" ? 2 : 1;
  }
  // A multi-line string may end in quotes of its own.
  while (quote.length === 3 && text[index + 3] === quote[0]) index++;
  return index + quote.length;
}
