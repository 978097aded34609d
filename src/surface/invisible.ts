import { printable } from "../output/text.js";

const INVISIBLE = /(?![\t\n\r])[\p{Cc}\p{Cf}\p{Default_Ignorable_Code_Point}]/gu;

/** Where such characters are ordinary spelling. Each takes one character, so a run of them is still found. */
const SPELLING = new RegExp(
  [
    // Emoji: a presentation selector, a joiner, a keycap, and the flags of England, Scotland and Wales.
    String.raw`(?<=\p{Extended_Pictographic})[\ufe0e\ufe0f]`,
    String.raw`(?<=[\p{Extended_Pictographic}\p{Emoji_Modifier}]\ufe0f?)\u200d(?=\p{Extended_Pictographic})`,
    String.raw`(?<=[\d#*])\ufe0f(?=\u20e3)`,
    String.raw`(?<=\u{1f3f4})\u{e0067}\u{e0062}[\u{e0061}-\u{e007a}]{3}\u{e007f}`,
    // Joiners and direction marks in the scripts that need them.
    String.raw`(?<=[\u0590-\u08ff\u0900-\u0dff])[\u200c-\u200f]`,
  ].join("|"),
  "gu",
);

/** The characters of a text that a model reads and a person cannot see. */
export function invisibleCharacters(text: string): string[] {
  return text.search(INVISIBLE) === -1 ? [] : (text.replace(SPELLING, "").match(INVISIBLE) ?? []);
}

/** `printable`, which also spells out the selectors and fillers that can carry a hidden message. */
export function visible(text: string): string {
  const safe = printable(text);
  if (invisibleCharacters(text).length === 0) return safe;
  return safe.replace(INVISIBLE, (character) => `\\u{${character.codePointAt(0)?.toString(16)}}`);
}

/** The same JSON, with every invisible character escaped, so that a review of the file shows it. */
export function visibleJson(json: string): string {
  const escapeUnit = (unit: string): string => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return json.replace(INVISIBLE, (character) => character.split("").map(escapeUnit).join(""));
}
