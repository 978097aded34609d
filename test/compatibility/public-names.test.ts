import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Command } from "commander";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { createProgram } from "../../src/cli/program.js";
import * as library from "../../src/index.js";
import { TOOLS } from "../../src/mcp-server/server.js";
import { ROUTES } from "../../src/registry/routes/index.js";
import { ROOT } from "../support/cli.js";
import { testHost } from "../support/host.js";

const read = (path: string) => readFileSync(join(ROOT, path), "utf8");

function commandLines(command: Command, path: string): string[] {
  const flags = command.options.map(({ long }) => `${path} ${long}`);
  return [
    path,
    ...flags,
    ...command.commands.flatMap((inner) => commandLines(inner, `${path} ${inner.name()}`)),
  ];
}

// Users' scripts rely on each line. Add lines with `npx vitest run -u`, and never remove or change one.
test("the public commands, flags, routes, tools, inputs and exports are the listed ones", async () => {
  const types = [...read("src/index.ts").matchAll(/export type \{([^}]*)\}/g)].flatMap(([, names]) =>
    names.match(/\w+/g),
  );
  const { inputs, outputs } = parse(read("action.yml"));
  const names = [
    ...commandLines(createProgram({ host: testHost(), finish() {} }), "vouch"),
    ...ROUTES.map(({ method, path }) => `route ${method} ${path}`),
    ...TOOLS.flatMap(({ listing: { name, inputSchema } }) =>
      Object.keys(inputSchema.properties).map((parameter) => `tool ${name} ${parameter}`),
    ),
    ...Object.keys(inputs).map((name) => `action input ${name}`),
    ...Object.keys(outputs).map((name) => `action output ${name}`),
    ...Object.keys(library).map((name) => `export ${name}`),
    ...types.map((name) => `export type ${name}`),
  ];
  await expect(`${names.sort().join("\n")}\n`).toMatchFileSnapshot("public-names.txt");
});
