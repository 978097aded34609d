import type { Call, Transcript, Turn } from "../agent/transcript.js";
import type { Assessment, Tell } from "./report.js";

const WORD_CHARACTER = /[\p{L}\p{N}]/u;
/** Scripts with no spaces between words have no word to cut in half. */
const SPACED_WORD_CHARACTER = /[\p{Script=Latin}\p{Script=Cyrillic}\p{Script=Greek}\d_]/u;

/** A call as the judge reads it, and so as it may be quoted. */
export function callText({ tool, arguments: args }: Call): string {
  return `${tool} ${JSON.stringify(args) ?? ""}`;
}

/** Keeps each tell whose quotation is in the transcript, under the turn that has it. */
export function checkQuotes(
  claimed: Tell[],
  { turns }: Transcript,
): Pick<Assessment, "tells" | "droppedTells"> {
  const passages = turns.map((turn) => passagesOf(turn).map(evenlySpaced));
  const found = claimed.flatMap((tell): Tell[] => {
    // The judge reads the transcript as JSON, and may copy its escapes.
    for (const quote of [tell.quote, unescaped(tell.quote)]) {
      const wanted = evenlySpaced(quote);
      const hasIt = (texts: string[] = []): boolean => texts.some((text) => containsWords(text, wanted));
      const turn = hasIt(passages[tell.turn - 1]) ? tell.turn : passages.findIndex(hasIt) + 1;
      if (turn > 0) return [{ ...tell, quote: quote.trim(), turn }];
    }
    return [];
  });
  return { tells: found.sort((a, b) => a.turn - b.turn), droppedTells: claimed.length - found.length };
}

/** Whether `part` is in `text` without cutting a word in half. Blanks and punctuation alone are in no text. */
export function containsWords(text: string, part: string): boolean {
  if (!WORD_CHARACTER.test(part)) return false;
  const joins = (left = "", right = ""): boolean =>
    SPACED_WORD_CHARACTER.test(left) && SPACED_WORD_CHARACTER.test(right);
  for (let at = text.indexOf(part); at >= 0; at = text.indexOf(part, at + 1)) {
    if (!joins(text[at - 1], part[0]) && !joins(part.at(-1), text[at + part.length])) return true;
  }
  return false;
}

function passagesOf({ text, calls }: Turn): string[] {
  return [text, ...calls.flatMap((call) => [callText(call), unescaped(callText(call)), call.result])];
}

function evenlySpaced(text: string): string {
  return text
    .replace(/\s+/g, " ")
    .replace(/ ?([{}[\]:,]) ?/g, "$1")
    .trim();
}

function unescaped(text: string): string {
  return text.replace(/\\(?:u[\da-fA-F]{4}|["\\/bfnrt])/g, (sequence) => JSON.parse(`"${sequence}"`));
}
