import { systemCodeOf } from "../core/errors.js";
import { processHost } from "../core/host.js";
import { runCli } from "./program.js";

// A reader that stops early, as `| head` does, is no failure and must not change the exit code.
for (const stream of [process.stdout, process.stderr]) {
  stream.on("error", (error) => {
    if (systemCodeOf(error) !== "EPIPE") throw error;
  });
}

process.exitCode = await runCli(process.argv.slice(2), processHost());
