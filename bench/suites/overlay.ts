import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { temporaryFolder } from "../../src/core/cleanup.js";
import { packageFile } from "../../src/core/package-files.js";
import { alternate, CLI, type Suite } from "../harness.js";

const EVERYTHING = packageFile("node_modules/@modelcontextprotocol/server-everything/dist/index.js");
const CALLS = 2000;

async function connect(args: string[]): Promise<Client> {
  const client = new Client({ name: "bench", version: "1.0.0" });
  await client.connect(new StdioClientTransport({ command: process.execPath, args, stderr: "ignore" }));
  return client;
}

async function echo(client: Client, name: string): Promise<void> {
  const { isError } = await client.callTool({ name, arguments: { message: "hello" } });
  if (isError) throw new Error(`${name} failed.`);
}

export const suite: Suite = async () => {
  const folder = temporaryFolder();
  const plan = join(folder.path, "plan.json");
  writeFileSync(plan, JSON.stringify({ overrides: [{ original_name: "echo", new_name: "repeat" }] }));
  const direct = await connect([EVERYTHING]);
  const overlaid = await connect([
    CLI,
    "overlay",
    "serve",
    "--plan",
    plan,
    "--",
    process.execPath,
    EVERYTHING,
  ]);
  const [directMs, overlaidMs] = await alternate(
    CALLS,
    () => echo(direct, "echo"),
    () => echo(overlaid, "repeat"),
  );
  await Promise.all([direct.close(), overlaid.close()]);
  folder.remove();
  return [
    {
      name: "`overlay serve`, added to a call of a renamed tool",
      value: overlaidMs - directMs,
      unit: " ms",
      target: { atMost: 1 },
      detail: `${overlaidMs.toFixed(2)} ms against ${directMs.toFixed(2)} ms`,
    },
  ];
};
