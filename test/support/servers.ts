import { spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { oncePerFile } from "./cleanup.js";
import { ROOT, type RunOptions, vouch } from "./cli.js";
import { tempFolder } from "./files.js";

// The sandbox copies a server's project for each process, which for a fixture in place is this whole checkout.
const fixtures = oncePerFile(() => {
  const folder = tempFolder();
  cpSync(join(ROOT, "test/fixtures"), folder, { recursive: true });
  symlinkSync(join(ROOT, "node_modules"), join(folder, "node_modules"), "junction");
  return folder;
});

export const fixturePath = (name: string) => join(fixtures(), `${name}.mjs`);

/** The words that name a fixture as a stdio server. */
export const stdio = (name: string, ...flags: string[]) => [
  "--",
  process.execPath,
  fixturePath(name),
  ...flags,
];

export const entry = (name: string, ...flags: string[]) => ({
  command: process.execPath,
  args: [fixturePath(name), ...flags],
});

/** Serves a fixture over HTTP or SSE until the test ends, and returns its URL. */
export async function serveFixture(name: string, ...flags: string[]) {
  const child = spawn(process.execPath, [fixturePath(name), ...flags], {
    stdio: ["ignore", "pipe", "inherit"],
  });
  onTestFinished(() => void child.kill("SIGKILL"));
  const [line] = await once(child.stdout, "data");
  return String(line).trim();
}

export async function reach(transport: string, name: string, ...flags: string[]) {
  return transport === "stdio"
    ? stdio(name, ...flags)
    : [await serveFixture(name, `--transport=${transport}`, ...flags)];
}

/** The files of a server whose only tool is `run`, given as source. It may use `fs` and `text`. */
export function serverFiles(run: string, fields = "") {
  return {
    "wire.mjs": readFileSync(fixturePath("wire"), "utf8"),
    "server.mjs": `import fs from "node:fs"; import { object, serve, text } from "./wire.mjs"; serve({ tool: { run: ${run}, ${fields} } });`,
  };
}

/** Runs `vouch measure --json`. `tools` has every server's tools by name. */
export async function measure(args: string[], options?: RunOptions) {
  const run = await vouch(["measure", "--json", ...args], options);
  const servers = run.stdout ? (run.json().servers ?? []) : [];
  const tools = Object.fromEntries(
    servers.flatMap((server) => server.tools).map((tool) => [tool.name, tool]),
  );
  return { ...run, servers, tools };
}

/** Such as `broken crash`, `works 95 stray-stdout` or `unmeasured network`. */
export function gist({ verdict, score, reason, findings }) {
  if (verdict === "unmeasured") return `unmeasured ${reason}`;
  const codes = findings.map(({ code }) => code);
  return (verdict === "broken" ? [verdict, codes[0]] : [verdict, score, ...codes]).join(" ");
}

export const gists = (tools) =>
  Object.fromEntries(Object.entries(tools).map(([name, tool]) => [name, gist(tool)]));
