import yoctoSpinner from "yocto-spinner";
import { atExit } from "../core/cleanup.js";
import type { Host } from "../core/host.js";
import { isTerminal } from "./colour.js";
import { printable, truncate } from "./text.js";

export interface Progress {
  /** Says what one piece of work is doing now, or with no text, that it has ended. */
  update(work: string, text?: string): void;
  stop(): void;
}

/** One line on stderr, for pieces of work that run side by side. It shows only on a terminal. */
export function startProgress({ stderr, env }: Host): Progress {
  if (!isTerminal(stderr, env)) return { update: () => {}, stop: () => {} };
  const running = new Map<string, string>();
  const spinner = yoctoSpinner({ stream: stderr, text: "", handleSignals: false }).start();
  // The spinner hides the cursor, which would stay hidden after Ctrl-C.
  const cancel = atExit(() => spinner.stop());
  return {
    update(work, text) {
      if (text === undefined) running.delete(work);
      else running.set(work, `${work}: ${text}`);
      spinner.text = truncate(printable([...running.values()].join(" · ")), (stderr.columns || 80) - 3);
    },
    stop() {
      cancel();
      spinner.stop();
    },
  };
}
