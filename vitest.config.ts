import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts"],
    // Many tests start real servers. The limit catches a hang; speed is the benchmark's job.
    testTimeout: 120_000,
    hookTimeout: 120_000,
    // Most of a test's time is spent waiting for child processes, so every core gets a worker.
    maxWorkers: "100%",
  },
});
