/** What JSON allows in a string, but a terminal or a CI runner would act on. */
const ACTIVE = /[\u007f-\u009f\p{Cf}\u2028\u2029]|#(?=#(?:vso)?\[)|:(?=:[A-Za-z-]+[ :])/gu;

/** A JSON document that parses to the same value, and stays text in a terminal or a CI log. */
export function jsonDocument(value: unknown): string {
  return `${JSON.stringify(value, null, 2)}\n`.replace(ACTIVE, (character) =>
    character
      .split("")
      .map((unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`)
      .join(""),
  );
}
