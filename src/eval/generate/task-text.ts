import { stringify } from "yaml";
import { jsonDocument } from "../../output/json.js";
import { printable } from "../../output/text.js";
import type { Draft } from "./draft.js";

/** A task file that reads the same in YAML 1.1 and 1.2, and stays text in a terminal. */
export function taskText(tasks: (Draft & { server?: string })[], model: string): string {
  const blocks = tasks.map((task) => {
    const lines = Object.entries(task).map(([key, value]) => `${key}: ${inline(value)}`);
    return `- ${lines.join("\n  ")}\n`;
  });
  const heading = `# Drafted by ${printable(model)}, which saw the tool list and none of the server's data. Review each task.\n`;
  return [heading, ...blocks].join("\n");
}

/** On one line, and bare where that is safe. In double quotes YAML takes JSON's escapes. */
function inline(value: unknown, isInList = false): string {
  if (Array.isArray(value)) return `[${value.map((item) => inline(item, true)).join(", ")}]`;
  const isBare =
    typeof value === "string" &&
    printable(value) === value &&
    stringify(value, { compat: "yaml-1.1", lineWidth: 0 }) === `${value}\n` &&
    !(isInList && /[^\w.-]/.test(value));
  return isBare ? value : jsonDocument(value).trimEnd();
}
