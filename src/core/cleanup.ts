import { chmodSync, mkdtempSync, readdirSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;
const pending: (() => void)[] = [];

/**
 * Runs `action` if vouch ends, by exit or by signal, before the returned function is called to cancel it.
 * Actions run newest first, so that a server stops before its folders go.
 */
export function atExit(action: () => void): () => void {
  if (pending.length === 0) listen("on");
  pending.push(action);
  return () => {
    const index = pending.indexOf(action);
    if (index < 0) return;
    pending.splice(index, 1);
    if (pending.length === 0) listen("off");
  };
}

function listen(method: "on" | "off"): void {
  process[method]("exit", runPending);
  for (const signal of SIGNALS) process[method](signal, endBySignal);
}

function runPending(): void {
  listen("off");
  for (const action of pending.splice(0).reverse()) action();
}

function endBySignal(signal: NodeJS.Signals): void {
  runPending();
  // Dying of the signal itself tells the shell that the user interrupted, so that a script stops too.
  process.kill(process.pid, signal);
}

export interface TemporaryFolder {
  path: string;
  remove(): void;
}

export function temporaryFolder(): TemporaryFolder {
  const path = realpathSync(mkdtempSync(join(tmpdir(), "vouch-")));
  const cancel = atExit(() => removeFolder(path));
  return {
    path,
    remove: () => {
      cancel();
      removeFolder(path);
    },
  };
}

/** Removes what a server left behind, including folders that it made read-only. */
export function removeFolder(path: string): void {
  const remove = (): void => rmSync(path, { recursive: true, force: true, maxRetries: 3 });
  try {
    remove();
  } catch {
    try {
      unlock(path);
      remove();
    } catch {
      // A leftover in the temporary folder is not worth losing the results over.
    }
  }
}

function unlock(folder: string): void {
  chmodSync(folder, 0o700);
  for (const entry of readdirSync(folder, { withFileTypes: true })) {
    if (entry.isDirectory()) unlock(join(folder, entry.name));
  }
}
