import type { ServerEvidence, ToolEvidence, Trial } from "./evidence.js";
import type { FaultCode, LesserCode } from "./findings.js";
import { REASON_CODES, type Reason } from "./reasons.js";

/** Which of a tool's trials count, and for what. */
export interface Judgement {
  successes: Trial[];
  /** Faults that happened in two processes on one input. */
  confirmed: Map<FaultCode, Trial[]>;
  /** Failures of an input that had just succeeded. */
  relapses: Trial[];
  lesser: Map<LesserCode, Trial[]>;
}

export function judge(tool: ToolEvidence, server: ServerEvidence): Judgement {
  const valid = tool.trials.filter(({ purpose }) => purpose !== "invalid");
  const successes = valid.filter(succeeded);
  const confirmed = new Map<FaultCode, Trial[]>();
  const lesser = new Map<LesserCode, Trial[]>();
  if (server.strayOutputAtStart) lesser.set("stray-stdout", []);

  for (const trial of tool.trials) {
    for (const code of [...trial.notes, ...onInvalidInput(trial)]) file(lesser, code, trial);
  }
  for (const trial of valid) {
    const { outcome } = trial;
    if (outcome.kind !== "fault" || !happenedAgain(trial, outcome.code, valid)) continue;
    // Null is what code meets when its connection or its credentials never came.
    if (outcome.isMissingValue && server.handicap && successes.length === 0) continue;
    const isException = outcome.code === "runtime-exception";
    if (isException && onlyLackedSetUp(trial, valid)) file(lesser, "exception-before-setup", trial);
    else if (isException && outcome.isMissingValue && namedNothingReal(trial, successes)) {
      file(lesser, "exception-on-invalid-input", trial);
    } else file(confirmed, outcome.code, trial);
  }

  const faults = new Set([...confirmed.values()].flat());
  const relapses = valid.filter((trial) => !faults.has(trial) && isRelapse(trial, valid, tool.readOnly));
  return { successes, confirmed, relapses, lesser };
}

export function metNullAndNeverWorked({ trials }: ToolEvidence): boolean {
  const hasWorked = trials.some(
    ({ purpose, outcome }) => purpose !== "invalid" && outcome.kind === "success",
  );
  return !hasWorked && trials.some(metNull);
}

export function metNull({ purpose, outcome }: Trial): boolean {
  return purpose !== "invalid" && outcome.kind === "fault" && outcome.isMissingValue === true;
}

function succeeded({ outcome }: Trial): boolean {
  return outcome.kind === "success";
}

function file<Code>(byCode: Map<Code, Trial[]>, code: Code, trial: Trial): void {
  byCode.set(code, [...(byCode.get(code) ?? []), trial]);
}

function onInvalidInput({ purpose, outcome }: Trial): LesserCode[] {
  if (purpose !== "invalid") return [];
  if (outcome.kind === "success") return ["accepts-invalid-input"];
  if (outcome.kind !== "fault") return [];
  if (outcome.code === "crash") return ["crash-on-invalid-input"];
  return [outcome.code === "runtime-exception" ? "exception-on-invalid-input" : "accepts-invalid-input"];
}

function happenedAgain({ input, process }: Trial, code: FaultCode, trials: Trial[]): boolean {
  return trials.some(
    (other) =>
      other.input === input &&
      other.process !== process &&
      other.outcome.kind === "fault" &&
      other.outcome.code === code,
  );
}

/** The input worked once other tools had been called, and never failed after it had worked. */
function onlyLackedSetUp({ input }: Trial, trials: Trial[]): boolean {
  const sameInput = trials.filter((trial) => trial.input === input);
  const failedAfterWorking = sameInput.some(
    (trial) => trial.outcome.kind === "fault" && around(trial, trials).before.some(succeeded),
  );
  return sameInput.some(succeeded) && !failedAfterWorking;
}

/** vouch made up a value, such as an id, for which every success used a real one. */
function namedNothingReal({ borrowed }: Trial, successes: Trial[]): boolean {
  const alwaysReal = successes[0]?.borrowed.filter((name) =>
    successes.every((each) => each.borrowed.includes(name)),
  );
  return alwaysReal?.some((name) => !borrowed.includes(name)) ?? false;
}

function isRelapse(trial: Trial, trials: Trial[], readOnly: boolean): boolean {
  const { purpose, outcome, triedNetwork } = trial;
  if (purpose !== "repeat" || triedNetwork || outcome.kind === "success" || outcome.kind === "excused")
    return false;
  const { before, after } = around(trial, trials);
  // A tool may rightly refuse a repeat, for a name that is taken or a page that was the last, but then goes on refusing.
  const workedAgain = after.some((later) => later.purpose === "repeat" && succeeded(later));
  const isUnexplained = outcome.kind === "fault" || outcome.isUnexplained === true;
  return before.some(succeeded) && (workedAgain || (readOnly && isUnexplained));
}

/** The other trials of the same input in the same process. */
function around(trial: Trial, trials: Trial[]): { before: Trial[]; after: Trial[] } {
  const series = trials.filter(({ input, process }) => input === trial.input && process === trial.process);
  const at = series.indexOf(trial);
  return { before: series.slice(0, at), after: series.slice(at + 1) };
}

/** Why none of a tool's calls could be judged. */
export function reasonFor(tool: ToolEvidence, server: ServerEvidence): Reason {
  const valid = tool.trials.filter(({ purpose }) => purpose !== "invalid");
  const seen = valid.map(({ outcome }): Reason | undefined => {
    if (outcome.kind === "excused") return outcome.reason;
    return outcome.kind === "fault" && outcome.isMissingValue ? server.handicap : undefined;
  });
  // A browser tries the network now and then, whatever it is asked.
  if (valid.filter(({ triedNetwork }) => triedNetwork).length > valid.length / 2) seen.push("network");
  return (
    REASON_CODES.find((reason) => reason === tool.obstacle || seen.includes(reason)) ?? "no-working-input"
  );
}
