import { systemCodeOf } from "../core/errors.js";
import { processHost } from "../core/host.js";
import { runCli } from "./program.js";

// A reader that stops early, as `| head` does, is no failure and must not change the exit code.
for (const stream of [process.stdout, process.stderr]) {
  stream.on("error", (error) => {
    if (systemCodeOf(error) !== "EPIPE") throw error;
  });
}

/**
 * undici parses HTTP with WebAssembly. Node 20 optimises that in the background and will not exit until it is
 * done, which takes longer than a whole check. Any change of flags makes later modules load slowly, so it waits.
 */
function skipWasmOptimiser(): void {
  if (process.versions.node.startsWith("20."))
    process.getBuiltinModule("node:v8").setFlagsFromString("--liftoff-only");
}

const host = Object.assign(processHost(), { beforeRequests: skipWasmOptimiser });
void runCli(process.argv.slice(2), host).then((code) => {
  process.exitCode = code;
});
