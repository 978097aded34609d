import { spawn } from "node:child_process";
import { fileURLToPath } from "node:url";
import { tempFolder } from "./files.js";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
export const CLI = fileURLToPath(new URL("../../bin/vouch.js", import.meta.url));

export interface RunOptions {
  cwd?: string;
  /** Added to a bare environment: PATH and an empty HOME. */
  env?: Record<string, string | undefined>;
  input?: string | Buffer;
}

/** Starts the built CLI. `done` resolves when it has exited. */
export function startVouch(args: string[], { cwd = tempFolder(), env, input }: RunOptions = {}) {
  const child = spawn(process.execPath, [CLI, ...args], {
    cwd,
    env: { PATH: process.env.PATH, HOME: tempFolder(), ...env },
  });
  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"] as const) {
    child[name].setEncoding("utf8").on("data", (text) => {
      output[name] += text;
    });
  }
  child.stdin.on("error", () => {}).end(input);
  const done = new Promise<number | null>((resolve) => child.on("close", resolve)).then((code) => ({
    code,
    ...output,
    json: () => JSON.parse(output.stdout),
  }));
  return { child, output, done };
}

/** Runs the built CLI to its end. */
export function vouch(args: string[], options?: RunOptions) {
  return startVouch(args, options).done;
}
