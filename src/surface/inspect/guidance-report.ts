import type { Paint } from "../../output/colour.js";
import { count } from "../../output/text.js";
import { MAX_ENTRIES, MAX_FILES } from "../guidance/find.js";
import type { Guidance, GuidanceFile } from "../guidance/guidance.js";
import { visible } from "../invisible.js";

const MAX_PATH_WIDTH = 64;

export function guidanceBlocks({ files, skipped, complete }: Guidance, paint: Paint): string[][] {
  const hasServer = files.some(({ served }) => served !== null);
  const served = files.filter((file) => file.served?.length).length;
  const totals =
    files.length === 0
      ? "none"
      : `${count(files.length, "file")}${hasServer ? `, ${served} served over MCP` : ""}`;
  const width = Math.min(MAX_PATH_WIDTH, Math.max(0, ...files.map(({ path }) => path.length)));
  const listing = [
    `${paint("bold", "Guidance in the repository")}  ${totals}`,
    ...files.map((file) =>
      `  ${visible(file.path).padEnd(width)}  ${file.kind.padEnd(15)}  ${servingText(file)}`.trimEnd(),
    ),
    ...skipped.map(({ path, reason }) => paint("yellow", `  ${visible(`${path} was not read: ${reason}`)}`)),
    ...(complete
      ? []
      : [
          paint(
            "yellow",
            `  There may be more: the search stops at ${MAX_FILES} files or ${MAX_ENTRIES} folder entries.`,
          ),
        ]),
  ];
  if (files.length === 0) return [listing];
  if (!hasServer)
    return [
      listing,
      ["Which of it is served, and which orders of calls it prescribes, can be told only with a server."],
    ];

  const orders = files.flatMap(({ path, orders }) =>
    orders.flatMap(({ tools, line, quote, served }) => [
      `  ${visible(tools.join(" → "))}  ${served ? "served" : paint("yellow", "not found in what the server sends")}`,
      paint("dim", `    ${visible(`${path}:${line}: ${quote}`)}`),
    ]),
  );
  return [
    listing,
    [`${paint("bold", "Orders of calls")}${orders.length === 0 ? "  none found" : ""}`, ...orders],
  ];
}

function servingText({ served }: GuidanceFile): string {
  if (served === null) return "";
  const ways = served.map(({ as, name }) => (name === null ? `in the ${as}` : `as the ${as} ${name}`));
  return ways.length === 0 ? "not served" : visible(`served ${ways.join(" and ")}`);
}
