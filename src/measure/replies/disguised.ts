import type { Tool } from "../../connect/tools.js";
import { isRecord } from "../../core/validation.js";
import { anyOf, wordsOf } from "../inputs/words.js";

const MAX_MESSAGE_LENGTH = 1500;
const MAX_HOLLOW_LENGTH = 400;
const ERROR_OPENING =
  /^\W{0,6}(\w*error\b|exception\b|failed\b|failure:|invalid\b|missing\b|unable to\b|could not\b|cannot\b|an error\b|unauthori[sz]ed\b|too many requests\b)/i;
const HOLLOW =
  /^\W{0,6}(no \w+( \w+){0,3} (is |are )?(configured|connected|running)\b|not (configured|connected)\b)|^[^.\n]{0,80}\b(is|are) not configured\b/i;
/** Tools whose job is to hand back errors, or to judge what they are given. */
const isAboutErrors = anyOf(
  "log error console diagnostic trace stderr tail crash exception validate verify check lint demo example",
);

/** The error that a successful result really is, if it is one. */
export function disguisedError(tool: Tool, text: string, sent: string[]): boolean {
  if (text.length > MAX_MESSAGE_LENGTH) return false;
  // A tool that was asked for an error, or repeats our words, has done as it was told.
  if (sent.some((value) => /error|fail|invalid/i.test(value.replace(/\.invalid\b/g, "")))) return false;
  if (isAboutErrors(wordsOf(tool.name)) || /\b(logs?|demonstrat\w+)\b/i.test(tool.description ?? ""))
    return false;
  return isErrorObject(text) || ERROR_OPENING.test(text);
}

function isErrorObject(text: string): boolean {
  try {
    const value: unknown = JSON.parse(text);
    if (!isRecord(value) || value.ok === true || value.success === true) return false;
    const isErrorField =
      typeof value.error === "string" ? value.error !== "" : isRecord(value.error) || value.error === true;
    return isErrorField || value.ok === false || value.success === false || value.status === "error";
  } catch {
    return false;
  }
}

/** A success that only says that there was nothing to work with, which proves little. */
export function isHollow(text: string): boolean {
  return text.length <= MAX_HOLLOW_LENGTH && HOLLOW.test(text);
}
