import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { vouch } from "../support/cli.js";
import { tempFolder } from "../support/files.js";
import { needSandbox } from "../support/sandbox.js";
import { gists, measure, serverFiles } from "../support/servers.js";

const own = (fields = {}) => ({ mcpServers: { own: { command: "node", args: ["server.mjs"], ...fields } } });
const readsSettings = serverFiles(
  '() => text((fs.existsSync("settings.json") ? { name: "ok" } : undefined).name)',
);

test.for([
  ["reads its settings from its own folder", readsSettings, own()],
  [
    "is started by a wrapper script",
    { ...readsSettings, "run.sh": "exec node server.mjs" },
    own({ command: "sh", args: ["run.sh"] }),
  ],
  [
    "reads a folder of its project",
    {
      ...serverFiles(
        '() => text(fs.readdirSync(process.env.DATA_DIR).find((name) => name === "rows").trim())',
      ),
      "data/rows": "",
    },
    own({ env: { DATA_DIR: "./data" } }),
  ],
  [
    "takes a variable from its envFile",
    { ...serverFiles("() => text(process.env.REGION.trim())"), "own.env": "REGION=north" },
    own({ envFile: "${workspaceFolder}/own.env" }),
  ],
  [
    "has settings that only look like paths",
    {
      ...serverFiles(
        '() => text([...process.argv.slice(2), process.env.PREFIX].join() === "--mode,test,--route,/v1/mcp,/api/v1" ? "ok" : null)',
      ),
      "test/file": "",
    },
    own({ args: ["server.mjs", "--mode", "test", "--route", "/v1/mcp"], env: { PREFIX: "/api/v1" } }),
  ],
])("a healthy server that %s passes", async ([, files, config], context) => {
  needSandbox(context);
  const run = await measure(["--config", ".mcp.json"], {
    cwd: tempFolder({ ...files, "settings.json": "{}", ".mcp.json": config }),
  });
  expect(gists(run.tools), run.stderr).toEqual({ tool: "works 100" });
});

test.for([
  ["the sandbox", []],
  ["no sandbox", ["--no-sandbox"]],
])("in %s, a tool that meets null for lack of a variable is not blamed", async ([mode, flags], context) => {
  if (mode === "the sandbox") needSandbox(context);
  const cwd = tempFolder(serverFiles("() => text(process.env.REGION.trim())"));
  const run = await measure([...flags, "--", "node", "server.mjs"], { cwd, env: { REGION: "FAKE-SECRET" } });
  expect([gists(run.tools), run.code]).toEqual([{ tool: "unmeasured environment" }, 3]);
  expect(run.stderr).toContain("The server reads REGION, which the entry's env does not set.");
  expect(run.stdout + run.stderr).not.toContain("FAKE-SECRET");
});

test("a tool that meets null whatever its variables hold is broken", async (context) => {
  needSandbox(context);
  const cwd = tempFolder(serverFiles("() => text(process.env.REGION + [][0].name)"));
  const run = await measure(["--", "node", "server.mjs"], { cwd });
  expect([gists(run.tools), run.stderr]).toEqual([{ tool: "broken runtime-exception" }, ""]);
});

test("with no sandbox, a server is given a copy of the file that it names", async () => {
  const cwd = tempFolder({
    ...serverFiles('() => fs.writeFileSync(process.argv[2], "spoiled") ?? text("ok")'),
    "store.json": "mine",
  });
  const run = await measure(["--no-sandbox", "--", "node", "server.mjs", "store.json"], { cwd });
  expect([run.code, readFileSync(join(cwd, "store.json"), "utf8")]).toEqual([0, "mine"]);
});

test("a secret in a schema's default or in a dotenv file reaches no output", async () => {
  const input = 'input: object({ dsn: { type: "string", default: process.env.DSN } })';
  const files = serverFiles(
    "() => { throw new Error(`${process.env.PASSWORD}: rows.all is not a function`) }",
    input,
  );
  const cwd = tempFolder({ ...files, "own.env": "PASSWORD=FAKE-SECRET-1" });
  const args = [
    "--no-sandbox",
    "--out",
    "scores.json",
    "--env",
    "DSN=FAKE-SECRET-2",
    "--",
    "node",
    "--env-file=own.env",
    "server.mjs",
  ];
  const { code, stdout } = await vouch(["measure", ...args], { cwd });
  expect([code, stdout]).toEqual([1, expect.stringContaining('{"dsn":"***"}')]);
  expect(stdout + readFileSync(join(cwd, "scores.json"), "utf8")).not.toContain("FAKE-SECRET");
});

test("a script with a name that says nothing is recorded under its folder's", async () => {
  const { "server.mjs": script, "wire.mjs": wire } = serverFiles('() => text("ok")');
  const cwd = tempFolder({ "billing/dist/index.mjs": script, "billing/dist/wire.mjs": wire });
  const run = await measure(["--no-sandbox", "--", "node", "billing/dist/index.mjs"], { cwd });
  expect(run.servers[0].id).toBe("local:billing");
});
