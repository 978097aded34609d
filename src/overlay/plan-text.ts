import { Document, visit } from "yaml";
import { jsonDocument } from "../output/json.js";
import { printable } from "../output/text.js";
import type { Plan } from "./plan.js";

/** The plan as YAML that reads the same in versions 1.1 and 1.2, and stays text in a terminal. */
export function planText(plan: Plan): string {
  const document = new Document(plan, { compat: "yaml-1.1", aliasDuplicateObjects: false });
  visit(document, {
    Scalar(_, scalar) {
      if (typeof scalar.value === "string" && printable(scalar.value) !== scalar.value)
        scalar.type = "QUOTE_DOUBLE";
    },
  });
  // In double quotes YAML takes JSON's escapes, so JSON's way of making text inert serves here too.
  return document
    .toString({ lineWidth: 0, doubleQuotedAsJSON: true })
    .replace(/(?<=^[ -]*\w+: )"[^\n]*"$/gm, (quoted) => jsonDocument(JSON.parse(quoted)).trimEnd());
}
