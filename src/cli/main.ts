import { systemCodeOf } from "../core/errors.js";
import { exitCodeFor } from "../core/exit-code.js";
import { processHost } from "../core/host.js";
import { printError } from "../output/diagnostics.js";
import { runCli } from "./program.js";

/**
 * undici parses HTTP with WebAssembly. Node 20 optimises that in the background and will not exit until it is
 * done, which takes longer than a whole check. Any change of flags makes later modules load slowly, so it waits.
 */
function skipWasmOptimiser(): void {
  if (process.versions.node.startsWith("20."))
    process.getBuiltinModule("node:v8").setFlagsFromString("--liftoff-only");
}

const host = Object.assign(processHost(), { beforeRequests: skipWasmOptimiser });

// With stderr gone there is nowhere to say so, and the results are not lost.
process.stderr.on("error", () => {});
process.stdout.on("error", (error) => {
  const code = systemCodeOf(error);
  // A reader that stops early, as `| head` does, is no failure and must not change the exit code.
  if (code === "EPIPE") return;
  printError(host, `The output could not be written (${code ?? error.message}).`);
  process.exitCode ||= exitCodeFor({ incomplete: true });
});

void runCli(process.argv.slice(2), host).then((code) => {
  if (code !== 0) process.exitCode = code;
});
