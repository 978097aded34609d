import pLimit from "p-limit";
import type { VouchError } from "../../core/errors.js";
import type { Progress } from "../../output/progress.js";
import type { Plan } from "../../overlay/plan.js";
import { DEFAULT_MAX_TURNS } from "../agent/loop.js";
import { ModelError } from "../models/errors.js";
import { totalOf } from "../models/usage.js";
import type { Attempt, Run } from "../runs/format.js";
import { inTaskOrder, newRecord, saveAttempt, saveRun } from "../runs/store.js";
import { attemptTask, maskSlots } from "./attempt.js";
import type { Setup } from "./setup.js";

export interface EvaluateOptions {
  plan: Plan | null;
  curation?: string;
  progress: Progress;
  /** What the progress line calls this run. */
  label: string;
  /** Called once the run has a folder, before anything is spent. */
  onStart?(run: Run): Promise<void>;
}

/** Tries every task, and saves as it goes. After an error that would repeat, it starts no more of them. */
export async function evaluate(setup: Setup, options: EvaluateOptions): Promise<Run> {
  const { host, meter, flags } = setup;
  const { plan, progress, label } = options;
  const run = newRun(setup, options);
  const before = meter.usage();
  // In turn, or an older state could land on top of a newer one.
  const inTurn = pLimit(1);
  const save = (): Promise<void> => inTurn(() => saveRun({ ...run, usage: meter.usage(before) }, host.cwd));
  await save();
  await options.onStart?.(run);

  // Every task gets its first attempt before any gets a second, which matters if the run stops early.
  const jobs = Array.from({ length: run.settings.runs }, (_, index) =>
    setup.tasks.map((placed) => ({ ...placed, number: index + 1 })),
  ).flat();
  const onProgress = (attempt: Attempt): Promise<void> => saveAttempt(run, attempt, host.cwd);
  const limit = pLimit(flags.concurrency ?? 1);
  let hasCrashed = false;
  const work = async (job: (typeof jobs)[number]): Promise<void> => {
    if (run.error || hasCrashed) return;
    progress.update(label, `${run.attempts.length} of ${jobs.length} done, trying ${job.task.id}`);
    const { attempt, error } = await attemptTask({ ...job, plan, settings: run.settings, onProgress }, setup);
    run.attempts.push(attempt);
    if (error && wouldRepeat(error)) run.error ??= attempt.error;
    await onProgress(attempt);
    await save();
  };
  const outcomes = await Promise.allSettled(
    jobs.map((job) =>
      limit(() =>
        work(job).catch((error: unknown) => {
          hasCrashed = true;
          throw error;
        }),
      ),
    ),
  );
  progress.update(label);
  for (const outcome of outcomes) if (outcome.status === "rejected") throw outcome.reason;

  run.status = run.error ? "stopped" : "complete";
  await save();
  return { ...run, usage: meter.usage(before), attempts: inTaskOrder(run.attempts, run) };
}

function wouldRepeat(error: VouchError): boolean {
  // The next attempt has a new session, and may never call the tool that gave no answer.
  return error instanceof ModelError ? error.isFatal : error.code !== "no-answer";
}

function newRun(
  { agent, judge, flags, host, venues, tasks }: Setup,
  { plan, curation }: EvaluateOptions,
): Run {
  const { runs = 1, match = "tolerant", maxTurns = DEFAULT_MAX_TURNS } = flags;
  return {
    ...newRecord(host.now()),
    model: agent.name,
    judgeModel: judge?.name ?? null,
    settings: { runs, match, maxTurns },
    plan,
    curation: curation ?? null,
    servers: venues.map(({ server }) => server),
    tasks: tasks.map(({ task, venue: { target } }) => ({
      id: task.id,
      prompt: target.mask(task.prompt),
      server: target.key,
      slots: maskSlots(task.slots, target.mask),
      ordered: task.ordered,
      successCriteria: task.successCriteria && target.mask(task.successCriteria),
      tags: task.tags,
    })),
    usage: totalOf([]),
    attempts: [],
  };
}
