import { createHash } from "node:crypto";
import type { RunTask } from "../runs/format.js";

type Splittable = Pick<RunTask, "id" | "prompt" | "slots">;

/**
 * The ids of the tasks to hold out. It depends on the tasks alone, and not on their order or their results,
 * so a second curation holds out the same ones. At least one task is always left for the optimiser.
 */
export function holdOut(tasks: Splittable[], share: number): string[] {
  // Tasks with one prompt go together, or the optimiser would see a held-out task through its twin.
  const groups = new Map<string, Splittable[]>();
  for (const task of tasks) {
    const digest = createHash("sha256").update(task.prompt.toLowerCase().replace(/\s+/g, " ")).digest("hex");
    groups.set(digest, [...(groups.get(digest) ?? []), task]);
  }
  const shuffled = [...groups.keys()].sort().map((digest) => groups.get(digest) ?? []);
  const quota = Math.min(Math.round(tasks.length * share), tasks.length - 1);
  const held = new Set<Splittable>();

  const seenUses = new Map<string, number>();
  const countUses = (group: Splittable[], change: number): void => {
    for (const kind of group.flatMap(slotKinds)) seenUses.set(kind, (seenUses.get(kind) ?? 0) + change);
  };
  countUses(tasks, 1);
  // The first pass leaves the optimiser an example of every expected call. The second only fills the quota.
  for (const keepsExamples of [true, false]) {
    for (const group of shuffled) {
      if (held.size + group.length > quota || group.some((task) => held.has(task))) continue;
      countUses(group, -1);
      if (keepsExamples && group.flatMap(slotKinds).some((kind) => seenUses.get(kind) === 0))
        countUses(group, 1);
      else for (const task of group) held.add(task);
    }
  }
  return tasks.filter((task) => held.has(task)).map(({ id }) => id);
}

function slotKinds({ slots }: Splittable): string[] {
  return slots.map(({ tools }) => JSON.stringify(tools.toSorted()));
}
