import { existsSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { UsageError, VouchError } from "../../core/errors.js";
import type { Curation, Run } from "../runs/format.js";
import { CURATIONS_FOLDER, listRuns, RUNS_FOLDER, readCuration, readRun, STORE } from "../runs/store.js";

/** As given on the command line. */
export interface References {
  before?: string;
  after?: string;
}

export interface Selection {
  /** Null when there is only one run to show. */
  before: Run | null;
  after: Run;
  /** The one that made `after`, which knows the tasks that were held out. */
  curation: Curation | null;
  /** The store that has the curation's runs. */
  store: string;
}

/** Two runs, a curation's baseline and best, or one run. By default, whatever was done last. */
export async function selectRuns({ before, after }: References, cwd: string): Promise<Selection> {
  if (before === "" || after === "")
    throw new UsageError(
      "A run's name is empty. If it comes from a variable, check that the variable is set.",
    );
  if (before === undefined) return latest(cwd);
  if (after !== undefined) return withCuration(await readRun(before, cwd), after, cwd);

  const byId = join(CURATIONS_FOLDER, `${before}.json`);
  if (existsSync(resolve(cwd, byId))) return baselineAndBest(await readCuration(byId, cwd), STORE, cwd);
  try {
    return await withCuration(null, before, cwd);
  } catch (error) {
    const isOtherKind = error instanceof VouchError && error.code === "invalid-run";
    const curation = isOtherKind && (await readCuration(before, cwd).catch(() => undefined));
    if (!curation) throw error;
    const ownStore = join(before, "../..");
    const isInStore = existsSync(resolve(cwd, runIn(ownStore, curation.baseline)));
    return baselineAndBest(curation, isInStore ? ownStore : STORE, cwd);
  }
}

/** Whether the one run is the baseline of a curation that kept no plan. */
export function foundNoPlan({ before, after, curation }: Selection): boolean {
  return before === null && after.id === curation?.baseline && after.id === curation.best;
}

/** The curation's runs in order: the baseline, then one for each iteration that measured a plan. */
export async function stepsOf(
  { curation, store }: Selection,
  cwd: string,
): Promise<{ iteration: number; run: Run }[]> {
  if (curation === null) return [];
  const ids = [curation.baseline, ...curation.iterations.map(({ run }) => run)];
  const steps: { iteration: number; run: Run }[] = [];
  for (const [iteration, id] of ids.entries()) {
    // Old runs may have been cleared away, and the report can do without them.
    if (id !== null && existsSync(resolve(cwd, runIn(store, id))))
      steps.push({ iteration, run: await readRun(runIn(store, id), cwd) });
  }
  return steps;
}

async function latest(cwd: string): Promise<Selection> {
  const [newest, previous] = (await listRuns(cwd)).toReversed();
  if (newest === undefined)
    throw new VouchError("no-such-run", `There are no runs in ${RUNS_FOLDER}. Make one with vouch eval run.`);
  const selection = await withCuration(null, runIn(STORE, newest), cwd);
  if (selection.curation) return baselineAndBest(selection.curation, STORE, cwd);
  return previous === undefined
    ? selection
    : { ...selection, before: await readRun(runIn(STORE, previous), cwd) };
}

async function baselineAndBest(curation: Curation, store: string, cwd: string): Promise<Selection> {
  const { baseline, best } = curation;
  const before = baseline === best ? null : await readRun(runIn(store, baseline), cwd);
  return { before, after: await readRun(runIn(store, best), cwd), curation, store };
}

async function withCuration(before: Run | null, reference: string, cwd: string): Promise<Selection> {
  const after = await readRun(reference, cwd);
  const fileIn = (store: string): string => join(store, basename(CURATIONS_FOLDER), `${after.curation}.json`);
  const folder = basename(reference) === "run.json" ? dirname(reference) : reference;
  const stores = after.curation === null ? [] : [STORE, join(folder, "../..")];
  const store = stores.find((each) => existsSync(resolve(cwd, fileIn(each))));
  if (store === undefined) return { before, after, curation: null, store: STORE };
  return { before, after, curation: await readCuration(fileIn(store), cwd), store };
}

function runIn(store: string, id: string): string {
  return join(store, basename(RUNS_FOLDER), id);
}
