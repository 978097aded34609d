import { Readable, Writable } from "node:stream";
import type { Host } from "../../src/core/host.js";
import { tempFolder } from "./files.js";

/** A host with captured streams, a fixed clock, and a default registry that refuses connections. */
export function testHost(overrides: Partial<Host> = {}) {
  const output = { stdout: "", stderr: "" };
  const capture = (name: keyof typeof output) =>
    new Writable({
      write(chunk, _, done) {
        output[name] += chunk;
        done();
      },
    });
  return {
    stdin: Readable.from([]),
    stdout: capture("stdout"),
    stderr: capture("stderr"),
    env: { PATH: process.env.PATH },
    cwd: tempFolder(),
    home: tempFolder(),
    platform: process.platform,
    defaultApi: "http://127.0.0.1:1",
    now: () => new Date("2026-12-25T12:00:00Z"),
    ...overrides,
    output,
  };
}
