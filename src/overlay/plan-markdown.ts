import { escapeMarkdown } from "../output/markdown.js";
import { type Override, type Plan, shownNameOf } from "./plan.js";

/** A plan as a proposal that a server's author can read. `descriptions` are the server's own, by tool. */
export function planMarkdown(plan: Plan, descriptions: Map<string, string>): string {
  const hidden = plan.overrides.filter((override) => override.hidden);
  const shown = plan.overrides.filter((override) => !override.hidden);
  const renamed = shown.filter((override) => shownNameOf(override) !== override.original_name);
  const rewritten = shown.filter((override) => override.new_description !== undefined);
  const hasOld = descriptions.size > 0;
  const rewriting = ({ original_name: name, new_description, reason }: Override): (string | undefined)[] =>
    hasOld ? [name, descriptions.get(name), new_description, reason] : [name, new_description, reason];

  const blocks = [
    plan.server ? `## Tool plan for ${inline(plan.server)}` : "## Tool plan",
    `${renamed.length} renamed, ${rewritten.length} rewritten, ${hidden.length} hidden. No schema changes.`,
    ...(plan.notes ? [inline(plan.notes)] : []),
    ...section(
      "Renamed",
      ["Tool", "New name", "Reason"],
      renamed.map((override) => [override.original_name, override.new_name, override.reason]),
    ),
    ...section(
      "Rewritten",
      ["Tool", ...(hasOld ? ["Old description"] : []), "New description", "Reason"],
      rewritten.map(rewriting),
    ),
    ...section(
      "Hidden",
      ["Tool", "Reason"],
      hidden.map((override) => [override.original_name, override.reason]),
    ),
  ];
  if (plan.hide_unlisted) {
    const names = shown.map((override) => inline(shownNameOf(override)));
    blocks.push(names.length > 0 ? `Only these tools are shown: ${names.join(", ")}.` : "No tool is shown.");
  }
  return `${blocks.join("\n\n")}\n`;
}

function section(heading: string, columns: string[], rows: (string | undefined)[][]): string[] {
  if (rows.length === 0) return [];
  const line = (cells: (string | undefined)[]): string =>
    `| ${cells.map((cell) => inline(cell ?? "")).join(" | ")} |`;
  return [
    `### ${heading}`,
    [line(columns), `|${"---|".repeat(columns.length)}`, ...rows.map(line)].join("\n"),
  ];
}

function inline(text: string): string {
  return escapeMarkdown(text.replace(/[ \t\r\n]+/g, " "));
}
