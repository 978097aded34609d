import { html as escaping } from "hono/html";
import type { HtmlEscapedString } from "hono/utils/html";
import { printableLines } from "./text.js";

export type Html = HtmlEscapedString;
type Value = Html | string | number | false | null | undefined | Value[];

/** Markup in which each plain string stays text: it is escaped, and what would hide or reorder it is spelled out. */
export function html(strings: TemplateStringsArray, ...values: Value[]): Html {
  // It returns a promise only when it is given one.
  return escaping(strings, ...values.map(visible)) as Html;
}

function visible(value: Value): Value {
  if (Array.isArray(value)) return value.map(visible);
  return typeof value === "string" ? printableLines(value) : value;
}
