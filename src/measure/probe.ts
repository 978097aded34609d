import { listAll } from "../connect/listing.js";
import { isSealed, mayWrite } from "../connect/sandbox/mode.js";
import type { Stage } from "../connect/sandbox/stage.js";
import { openSession } from "../connect/session.js";
import { parseTools } from "../connect/tools.js";
import { formatDuration } from "../core/duration.js";
import { UsageError, VouchError } from "../core/errors.js";
import type { Case } from "./cases.js";
import type { ServerEvidence, ToolEvidence } from "./evidence.js";
import { Examiner } from "./examiner.js";
import { Lab } from "./lab.js";
import { isSetUp, PHASES } from "./order.js";
import type { Reason } from "./reasons.js";
import { runCases } from "./run-cases.js";
import { Subject } from "./subject.js";

export const MAX_TOOLS = 500;
/** A cold start may load a whole browser, so it gets longer than a call. */
const START_TIMEOUTS = 2;

export interface ProbeOptions {
  timeoutMs: number;
  timeLimitMs: number;
  seed: number;
  allowWrites?: boolean;
  cases: Case[];
  /** The entry uses variables that are not set. */
  lacksVariables: boolean;
  onProgress(tool: string, done: number, total: number): void;
}

export interface Probe extends Pick<ServerEvidence, "handicap" | "strayOutputAtStart" | "tools"> {
  protocol: string;
  warnings: string[];
  /** Why the trials stopped before their end. What was seen until then still counts. */
  interruption?: VouchError;
}

/** Lists a server's tools and puts each through its trials. It throws only if there is no list. */
export async function probe(stage: Stage, options: ProbeOptions): Promise<Probe> {
  const sessionOptions = { timeoutMs: options.timeoutMs, startTimeoutMs: START_TIMEOUTS * options.timeoutMs };
  const session = await openSession(stage.endpoint, sessionOptions);
  const lab = new Lab(stage, session, sessionOptions);
  try {
    const { tools, malformed } = parseTools(await listAll(session, "tools"));
    const strayOutputAtStart = session.takeSideOutput().strayLines > 0;
    // Of two tools with one name, a call can reach only one.
    const subjects = [...new Map(tools.map((tool) => [tool.name, new Subject(tool)])).values()];
    const permitted = subjects.filter(({ evidence }) => evidence.readOnly || mayWrite(stage.mode, options));
    for (const { evidence } of subjects) evidence.obstacle = "not-safe";
    for (const { evidence } of permitted) evidence.obstacle = "limit";

    const warnings = malformed.map(({ name, problem }) => `The tool ${name} is malformed: ${problem}.`);
    if (permitted.length > MAX_TOOLS) {
      warnings.push(`The server has ${subjects.length} tools, and only the first ${MAX_TOOLS} are measured.`);
    }
    const failedAtStart = stage.networkFailures() > 0;
    const interruption = await examineAll(permitted.slice(0, MAX_TOOLS), lab, stage, options).then(
      () => undefined,
      keepKnown,
    );
    const unusable = malformed.map(
      ({ name }): ToolEvidence => ({ name, readOnly: false, obstacle: "invalid-schema", trials: [] }),
    );
    return {
      protocol: session.handshake.protocolVersion,
      handicap: handicapOf(subjects, failedAtStart, options),
      strayOutputAtStart,
      tools: [...subjects.map(({ evidence }) => evidence), ...unusable],
      warnings,
      interruption,
    };
  } finally {
    await lab.close();
  }
}

function keepKnown(error: unknown): VouchError {
  if (error instanceof VouchError && !(error instanceof UsageError)) return error;
  throw error;
}

function handicapOf(subjects: Subject[], failedAtStart: boolean, options: ProbeOptions): Reason | undefined {
  if (failedAtStart) return "network";
  if (options.lacksVariables) return "auth";
  const openers = subjects.filter(({ phase }) => phase === "open");
  return openers.length > 0 && openers.every(({ working }) => !working) ? "precondition" : undefined;
}

async function examineAll(subjects: Subject[], lab: Lab, stage: Stage, options: ProbeOptions): Promise<void> {
  const sealed = isSealed(stage.mode);
  const deadline = performance.now() + options.timeLimitMs;
  const byName = new Map(subjects.map((subject) => [subject.tool.name, subject]));
  const setting = {
    ...options,
    mode: stage.mode,
    workspace: stage.workspace.inside,
    // Where writes are real, a writing tool gets only ids of things that vouch itself created.
    mayLend: (lender: string, borrower: Subject) =>
      sealed || borrower.evidence.readOnly || byName.get(lender)?.phase === "create",
  };
  const examiners = new Map(subjects.map((subject) => [subject, new Examiner(subject, lab, setting)]));
  const finished = new Set<Subject>();

  function begin(subject: Subject): Examiner {
    if (performance.now() > deadline) {
      throw new VouchError(
        "time-limit",
        `Stopped after ${formatDuration(options.timeLimitMs)}. Raise --time-limit to measure the rest.`,
      );
    }
    options.onProgress(subject.tool.name, finished.size, subjects.length);
    if (subject.evidence.obstacle === "limit") subject.evidence.obstacle = undefined;
    return examiners.get(subject) as Examiner;
  }

  /** Searches in the present state, which earlier tools may have prepared, and then in a clean one. */
  async function examine(subject: Subject): Promise<void> {
    const examiner = begin(subject);
    const hasWrittenForReal = !sealed && !subject.evidence.readOnly && subject.working !== undefined;
    if (hasWrittenForReal) return;
    const wasDisturbed = lab.isDisturbed;
    let works = await examiner.search();
    if (!works && wasDisturbed && stage.mode !== "remote" && mayYetWork(subject)) {
      await lab.restart(lab.setUp.filter((step) => step.subject !== subject));
      works = await examiner.search();
    }
    if (works) await examiner.exercise();
  }

  const cases = options.cases.flatMap((known): [Case, Subject][] => {
    const subject = byName.get(known.tool);
    return subject ? [[known, subject]] : [];
  });
  await runCases(cases, lab, stage.workspace.inside);

  const inPhases = (...phases: Subject["phase"][]): Subject[] =>
    phases.flatMap((phase) => subjects.filter((subject) => subject.phase === phase).sort(fewestNeedsFirst));
  for (const subject of inPhases(...PHASES.filter(isSetUp))) {
    const works = subject.working !== undefined || (await begin(subject).search());
    if (works && subject.working) lab.setUp.push({ subject, input: subject.working });
  }
  lab.isDisturbed = cases.length > 0;

  const keepers = inPhases("read", "write", "create", "open");
  for (const subject of keepers) {
    await examine(subject);
    if (subject.working) finished.add(subject);
  }
  // What the later tools returned or prepared may be what an earlier one lacked.
  for (const subject of keepers.filter((each) => !each.working && mayYetWork(each))) {
    if (sealed || subject.evidence.readOnly) await examine(subject);
    finished.add(subject);
  }
  for (const subject of inPhases("destroy")) {
    await examine(subject);
    finished.add(subject);
  }
  // Last, because a tool that accepts bad input may store it, and so trip up a healthy one.
  if (lab.isDisturbed && stage.mode !== "remote" && subjects.some(({ phase }) => phase === "destroy"))
    await lab.restart(lab.setUp);
  for (const subject of inPhases("read", "write", "create", "open", "destroy")) {
    if (sealed || subject.evidence.readOnly) await begin(subject).sendInvalid();
  }
}

/** A tool that needs little is likely to return what the others need. */
function fewestNeedsFirst(a: Subject, b: Subject): number {
  const needs = ({ forms }: Subject): number => forms[0]?.filter(({ isRequired }) => isRequired).length ?? 0;
  return needs(a) - needs(b);
}

/** No state that the server can be put into brings a network or credentials. */
function mayYetWork({ evidence }: Subject): boolean {
  const isHopeless = ({ outcome }: ToolEvidence["trials"][number]): boolean =>
    outcome.kind === "excused" && outcome.reason !== "precondition" && outcome.reason !== "timeout";
  return evidence.trials.length > 0 && !evidence.trials.every(isHopeless);
}
