import type { Colour, Paint } from "../../output/colour.js";
import { shortList } from "../../output/list.js";
import { count, truncate } from "../../output/text.js";
import { visible } from "../invisible.js";
import { TOKEN_ESTIMATE } from "../tokens.js";
import { type Finding, LEVELS, type Level } from "./findings.js";
import { type Gates, gateFailures } from "./gates.js";
import type { ServerGrade, ToolGrade } from "./grade.js";
import { DIMENSIONS, type Letter, MAX_POINTS, RUBRIC, round } from "./rubric.js";

export const SCOPE =
  "No tool was called and no agent was run: a grade says how tools are described, not whether they work.";

const MAX_NAME_WIDTH = 40;
const MAX_NAME_LENGTH = 128;
/** Past this, only the lowest-scoring tools are listed. */
const MAX_TOOL_ROWS = 60;
const MAX_ROWS_OF_A_CODE = 10;
const LETTER_COLOURS: Record<Letter, Colour> = { A: "green", B: "green", C: "yellow", D: "red", F: "red" };
const LEVEL_COLOURS: Record<Level, Colour> = { error: "red", warn: "yellow", info: "cyan" };

export function gradeText(servers: ServerGrade[], gates: Gates, quiet: boolean, paint: Paint): string {
  if (servers.length === 0) return "";
  if (quiet) return `${servers.map((server) => headline(server, gates, paint)).join("\n")}\n`;
  const blocks = servers.flatMap((server) => [
    [headline(server, gates, paint), ...toolTable(server.tools, paint)],
    ...byCode(server.findings).map((findings) => findingLines(findings, paint)),
  ]);
  const footer = [SCOPE, `The rubric is ${RUBRIC}. Tokens are ${TOKEN_ESTIMATE}.`].map((line) =>
    paint("dim", line),
  );
  return `${[...blocks, footer].map((lines) => lines.join("\n")).join("\n\n")}\n`;
}

export function twoDecimals(score: number): string {
  return round(score, 2).toFixed(2);
}

export function contents({ tools, findings }: ServerGrade): string {
  const levels = LEVELS.flatMap((level) => {
    const amount = findings.filter((finding) => finding.level === level).length;
    return amount > 0 ? [`${amount} ${level}`] : [];
  });
  return `${count(tools.length, "tool")}, ${levels.length > 0 ? `findings: ${levels.join(", ")}` : "no findings"}`;
}

function headline(server: ServerGrade, gates: Gates, paint: Paint): string {
  const grade = paint(LETTER_COLOURS[server.grade], `${server.grade} ${twoDecimals(server.score)}`);
  const failures = gateFailures(server, gates);
  const verdict = failures.length > 0 ? paint("red", `  ✗ ${failures.join("; ")}`) : "";
  return `${paint("bold", visible(server.key))}  ${grade}/${MAX_POINTS}  ${contents(server)}${verdict}`;
}

function toolTable(tools: ToolGrade[], paint: Paint): string[] {
  if (tools.length === 0) return [];
  const hidden = tools.length - MAX_TOOL_ROWS;
  const shown = hidden > 0 ? tools.toSorted((a, b) => a.score - b.score).slice(0, MAX_TOOL_ROWS) : tools;
  const names = shown.map(({ name }) => truncate(visible(name), MAX_NAME_LENGTH));
  const width = Math.min(MAX_NAME_WIDTH, Math.max(...names.map((name) => name.length)));
  const rows = shown.map(({ grade, score, dimensions }, index) => {
    const bars = DIMENSIONS.map((dimension) => bar(dimensions[dimension]).padEnd(dimension.length));
    return `  ${names[index]?.padEnd(width)}  ${paint(LETTER_COLOURS[grade], `${grade} ${twoDecimals(score)}`)}  ${bars.join(" ").trimEnd()}`;
  });
  return [
    paint("dim", `${" ".repeat(width + "    A 0.00  ".length)}${DIMENSIONS.join(" ")}`),
    ...rows,
    ...(hidden > 0 ? [`  … and ${hidden} more that score no lower. --json lists them all.`] : []),
  ];
}

/** Rounded down, so that a full bar means full marks. */
function bar(points: number): string {
  const whole = Math.floor(points);
  return `${"█".repeat(whole)}${points - whole >= 0.5 ? "▌" : ""}`.padEnd(MAX_POINTS, "·");
}

function byCode(findings: Finding[]): Finding[][] {
  const codes = new Set(findings.map(({ code }) => code));
  return [...codes].map((code) => findings.filter((finding) => finding.code === code));
}

/** Findings with one code. Their fix is said once, and so is a message that several tools share. */
function findingLines(findings: Finding[], paint: Paint): string[] {
  const [first] = findings;
  if (!first) return [];
  const toolsByMessage = new Map<string, string[]>();
  for (const { tool, message } of findings) {
    const tools = toolsByMessage.get(message) ?? [];
    if (tool !== null) tools.push(truncate(tool, MAX_NAME_LENGTH));
    toolsByMessage.set(message, tools);
  }
  const rows = [...toolsByMessage].map(([message, tools]) =>
    tools.length > 0 ? `${shortList(tools)}: ${message}` : message,
  );
  const hidden = rows.length - MAX_ROWS_OF_A_CODE;
  return [
    `  ${paint(LEVEL_COLOURS[first.level], first.level)} ${first.code}`,
    ...rows.slice(0, MAX_ROWS_OF_A_CODE).map((row) => `    ${visible(row)}`),
    ...(hidden > 0 ? [`    … and ${hidden} more. --json lists them all.`] : []),
    paint("dim", `    fix: ${first.fix}`),
  ];
}
