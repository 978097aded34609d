import { totalOf } from "../../../src/eval/models/usage.js";
import type { Attempt, Run } from "../../../src/eval/runs/format.js";
import { saveAttempt, saveCuration, saveRun } from "../../../src/eval/runs/store.js";
import { tempFolder } from "../../support/files.js";

const STATUSES = { h: "hit", m: "miss", e: "error" } as const;

/** A run from a word for each task, with a letter for each attempt: `h`it, `m`iss or `e`rror. Tasks are t1, t2… */
export function runOf(id: string, outcomes: string, fields: Partial<Run> = {}): Run {
  const words = outcomes.split(" ");
  const attempt = (task: string, letter: string, index: number): Attempt => ({
    task,
    number: index + 1,
    status: STATUSES[letter],
    transcript: {
      prompt: `Do ${task}.`,
      turns: [
        {
          text: "",
          calls: [{ tool: letter === "h" ? "right" : "wrong", arguments: {}, status: "ok", result: "." }],
        },
      ],
      ending: "answered",
      tokens: { input: 10, output: 1 },
    },
    score: null,
    verdict: null,
    notJudged: "judge-off",
    error: null,
  });
  const identity = { type: "local", name: null, version: null };
  return {
    format: 1,
    id,
    startedAt: "2026-12-25T12:00:00.000Z",
    status: "complete",
    error: null,
    model: "openai-compatible:loopback",
    judgeModel: null,
    settings: { runs: words[0].length, match: "tolerant", maxTurns: 10 },
    plan: null,
    curation: null,
    servers: [
      {
        key: "files",
        identity,
        mode: "sandbox",
        mayWrite: true,
        tools: [{ name: "right", inputSchema: {} }],
      },
    ],
    tasks: words.map((_, place) => ({
      id: `t${place + 1}`,
      prompt: `Do t${place + 1}.`,
      server: "files",
      slots: [{ tools: ["right"] }],
      ordered: false,
      successCriteria: null,
      tags: [],
    })),
    usage: totalOf([]),
    attempts: words.flatMap((word, place) =>
      [...word].map((letter, index) => attempt(`t${place + 1}`, letter, index)),
    ),
    ...fields,
  };
}

/** `times("h", 3)` is `h h h`. */
export const times = (word: string, amount: number) => Array(amount).fill(word).join(" ");

/** A folder whose store has these runs. */
export async function stored(...runs: Run[]) {
  const cwd = tempFolder();
  for (const run of runs) {
    await saveRun(run, cwd);
    await Promise.all(run.attempts.map((attempt) => saveAttempt(run, attempt, cwd)));
  }
  return cwd;
}

/** A folder with the curation `c`, whose baseline is `1` and whose one plan is `2`. The first tasks are held out. */
export async function curated(before: string, after: string, heldOut: number, best = "2") {
  const plan = { overrides: [{ original_name: "right", new_description: "Does it right." }] };
  const cwd = await stored(runOf("1", before, { curation: "c" }), runOf("2", after, { curation: "c", plan }));
  await saveCuration(
    {
      format: 1,
      id: "c",
      startedAt: "2026-12-25T12:00:00.000Z",
      status: "complete",
      error: null,
      optimiserModel: "openai-compatible:loopback",
      baseline: "1",
      best,
      heldOut: Array.from({ length: heldOut }, (_, place) => `t${place + 1}`),
      iterations: [{ run: "2", dropped: [] }],
      usage: totalOf([]),
    },
    cwd,
  );
  return cwd;
}
