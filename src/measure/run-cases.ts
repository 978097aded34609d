import { type Case, unmetExpectation } from "./cases.js";
import type { Outcome } from "./evidence.js";
import { Borrowed, type Input, inWorkspace } from "./inputs/input.js";
import type { Attempt, Lab, Step } from "./lab.js";
import type { Subject } from "./subject.js";

/** Runs cases in order, since one may rely on those before it. One that fails runs again in a fresh process. */
export async function runCases(
  cases: Case[],
  subjects: Subject[],
  lab: Lab,
  workspace: string,
): Promise<void> {
  const earlier: Step[] = [];
  for (const known of cases) {
    const subject = subjects.find(({ tool }) => tool.name === known.tool);
    if (!subject) continue;
    const step = { subject, input: inputOf(known, workspace) };
    const run = async (purpose: "case" | "confirm"): Promise<Outcome> => {
      const attempt = await lab.attempt(step, purpose);
      const trial = { ...attempt.trial, outcome: outcomeOf(known, attempt) };
      // The case has said what the answer should be, so how it looks is beside the point.
      if (trial.outcome.kind === "success")
        trial.notes = trial.notes.filter((note) => note !== "error-as-success");
      subject.evidence.trials.push(trial);
      subject.evidence.obstacle = undefined;
      return trial.outcome;
    };

    if (!lab.isUsable) await lab.restart(earlier);
    let outcome = await run("case");
    if (outcome.kind === "fault") {
      await lab.restart(earlier);
      outcome = await run("confirm");
    }
    if (outcome.kind === "success" && !known.expect?.error) subject.working ??= step.input;
    if (lab.isUsable) earlier.push(step);
  }
}

function inputOf({ arguments: args, number }: Case, workspace: string): Input {
  const placed = inWorkspace(args ?? {}, workspace);
  return Object.fromEntries(
    Object.entries(placed).map(([name, value]) => [name, new Borrowed(value, `case ${number}`)]),
  );
}

function outcomeOf({ expect, number }: Case, { trial, reading }: Attempt): Outcome {
  const { outcome } = trial;
  const { result } = reading;
  const failed = (why: string): Outcome => ({
    kind: "fault",
    code: "case-failed",
    detail: `case ${number}: ${why}`,
  });
  if (outcome.kind === "fault") return outcome;

  const isFlagged = result?.isError ?? true;
  const looksFailed = isFlagged || trial.notes.includes("error-as-success");
  const unmet = unmetExpectation(expect ?? {}, result?.texts.join("\n") ?? reading.text, result?.structured);
  const isOutside = outcome.kind === "excused" && outcome.reason !== "precondition";
  if (expect?.error) {
    if (isOutside && (unmet || reading.text === "")) return outcome;
    if (!looksFailed) return failed("it succeeded, and an error was expected");
  } else if (looksFailed) {
    const isExpectedText = !isFlagged && !unmet && Object.keys(expect ?? {}).length > 0;
    if (!isExpectedText)
      return isOutside || trial.triedNetwork ? asExcused(outcome) : failed("it returned an error");
  }
  return unmet ? failed(`"${unmet}" was not met`) : { kind: "success" };
}

function asExcused(outcome: Outcome): Outcome {
  return outcome.kind === "excused" ? outcome : { kind: "excused", reason: "network" };
}
