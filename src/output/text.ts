/** Control characters, line breaks, and the invisible characters that hide or reorder text. */
const UNPRINTABLE = /[\p{Cc}\p{Cf}\p{Cs}\u2028\u2029]/gu;

/**
 * Makes untrusted text safe for one line of a terminal or a CI log. What would act instead of show is
 * spelled out, including the `::command::` and `##[command]` marks that CI runners obey.
 */
export function printable(text: string): string {
  return text
    .replace(UNPRINTABLE, spellOut)
    .replace(/(?<=^\s{0,64}):(?=:)|:(?=:[a-z-]+(?: [^:]{0,200})?::)|#(?=#(?:vso)?\[)/gi, spellOut);
}

function spellOut(character: string): string {
  if (character === "\n") return "\\n";
  if (character === "\r") return "\\r";
  if (character === "\t") return "\\t";
  const code = (character.codePointAt(0) ?? 0).toString(16);
  return code.length <= 2 ? `\\x${code.padStart(2, "0")}` : `\\u{${code}}`;
}

/** `printable` for each line of a message that may have several. */
export function printableLines(text: string): string {
  return text.split("\n").map(printable).join("\n");
}

export function truncate(text: string, length: number): string {
  return text.length <= length ? text : `${text.slice(0, length - 1)}…`;
}

/** `1 tool`, `2 tools`. */
export function count(amount: number, noun: string, plural = `${noun}s`): string {
  return `${amount} ${amount === 1 ? noun : plural}`;
}
