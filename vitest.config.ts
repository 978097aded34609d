import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts"],
    // Many tests start real servers. The limit catches a hang; speed is the benchmark's job.
    testTimeout: 120_000,
    hookTimeout: 120_000,
    // Tests patch no globals, so files can share a worker and load each module once.
    isolate: false,
    setupFiles: ["test/support/setup.ts"],
    // Much of a test's time is spent waiting for child processes, so there are more workers than cores.
    maxWorkers: availableParallelism() + 1,
  },
});
