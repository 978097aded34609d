import type { Paint } from "../../output/colour.js";
import { count, printable, truncate } from "../../output/text.js";
import type { Transcript } from "../agent/transcript.js";
import { describeUsage } from "../models/usage.js";
import { callText } from "./quotes.js";
import type { AxisResult, TrialReport } from "./report.js";
import { AXES, AXIS_NAMES, type AxisName, TOP_LEVEL } from "./rubric.js";

const TITLE_WIDTH = 12;
const ENDINGS: Record<Transcript["ending"], string> = {
  answered: "answered",
  refused: "refused",
  "turn-limit": "reached --max-turns",
  unfinished: "did not finish",
};

/** `place` says how the server was confined, and `path` where the trial is saved. */
export function trialText(report: TrialReport, place: string, path: string, paint: Paint): string {
  const { server, task, transcript, agentRun, note, usage, error } = report;
  const sections = [
    [
      `${paint("bold", `Cold trial of ${line(server)}`)}  (${place})`,
      ...(agentRun ? [`Task: ${line(task ?? "")}`] : []),
    ],
    ...(transcript ? [turnLines(transcript, report, paint)] : []),
    ...(agentRun && !error ? [tellLines(report, paint)] : []),
    [
      paint("bold", line(note)),
      ...(error ? [] : AXIS_NAMES.flatMap((name) => axisLines(name, report.axes[name], paint))),
    ],
    [`${agentRun ? `Used ${describeUsage(usage)}.` : "Nothing was spent."} Saved in ${path}.`],
  ];
  return `${sections.map((lines) => lines.join("\n")).join("\n\n")}\n`;
}

function turnLines({ turns, ending }: Transcript, { model }: TrialReport, paint: Paint): string[] {
  const lines = turns.flatMap(({ text, calls }, index) => {
    const parts = [
      ...(text.trim() === "" ? [] : [`"${line(text, 200)}"`]),
      ...calls.map(
        (call) =>
          `${line(callText(call), 100)} ${paint(call.status === "ok" ? "dim" : "red", `→ ${call.status === "ok" ? "" : `${call.status}: `}${line(call.result, 100)}`)}`,
      ),
    ];
    return parts.map((part, row) => `${String(row === 0 ? index + 1 : "").padStart(4)}  ${part}`);
  });
  return [
    paint("bold", `${line(model ?? "")} ${ENDINGS[ending]} after ${count(turns.length, "turn")}`),
    ...lines,
  ];
}

function tellLines({ tells, droppedTells }: TrialReport, paint: Paint): string[] {
  const dropped = `  Dropped ${count(droppedTells, "tell")} with a quotation that is not in the transcript.`;
  return [
    paint("bold", tells.length > 0 ? "Tells (model-judged)" : "No tells (model-judged)"),
    ...tells.flatMap(({ tell, turn, quote, explanation }) => [
      `  ${paint("yellow", tell)}, turn ${turn}: “${line(quote, 200)}”`,
      `    ${line(explanation)}`,
    ]),
    ...(droppedTells > 0 ? [paint("dim", dropped)] : []),
  ];
}

function axisLines(name: AxisName, axis: AxisResult | null, paint: Paint): string[] {
  const title = `  ${AXES[name].title.padEnd(TITLE_WIDTH)}`;
  if (axis === null) return [`${title}${paint("dim", "Not given: it needs an agent.")}`];
  const rows = [
    [levelOf(name, axis, paint), line(axis.reason)].filter(Boolean).join("  "),
    ...(axis.change === null ? [] : [`${paint("cyan", "change:")} ${line(axis.change)}`]),
  ];
  return rows.map((row, index) => `${index === 0 ? title : " ".repeat(title.length)}${row}`);
}

function levelOf(name: AxisName, axis: AxisResult, paint: Paint): string {
  if (axis.basis === "not-observed") return paint("dim", "not observed");
  if (axis.basis === "rule")
    return axis.atMost === null ? "" : `at most ${axis.atMost} of ${TOP_LEVEL}, by rule`;
  return `${paint("bold", `${axis.score} of ${TOP_LEVEL}`)}${name === "prior" ? " (lower is better)" : ""}`;
}

function line(text: string, length = 600): string {
  return printable(truncate(text.replace(/\s+/g, " ").trim(), length));
}
