import { jsonDocument } from "./text.js";

/** What JSON allows in a string, but a terminal or a CI runner would act on. */
const ACTIVE = /[\u007f-\u009f\p{Cf}\u2028\u2029]|#(?=#(?:vso)?\[)|:(?=:[A-Za-z-]+[ :])/gu;

/** A JSON document that parses to the same value, and stays text in a terminal or a CI log. */
export function inertJson(value: unknown): string {
  return jsonDocument(value).replace(ACTIVE, (character) =>
    character
      .split("")
      .map((unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`)
      .join(""),
  );
}
