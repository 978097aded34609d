import { describe, expect, test } from "vitest";
import { gradeSurface } from "../../src/surface/grade/grade.js";
import { letterFor, scoreDimensions, serverScore } from "../../src/surface/grade/rubric.js";
import { vouch } from "../support/cli.js";
import { tempFolder } from "../support/files.js";
import { entry, read, referenceServer, run, SERVER, surfaceOf, tool } from "./support.js";

test("the reference servers get their published grades", async () => {
  const names = ["sequential-thinking", "everything", "memory", "filesystem"];
  const mcpServers = Object.fromEntries(
    names.map((name) => [
      name,
      { command: process.execPath, args: [referenceServer(name), ...(name === "filesystem" ? ["."] : [])] },
    ]),
  );
  const result = await vouch(["grade", "--config", ".mcp.json", "--json"], {
    cwd: tempFolder({ ".mcp.json": { mcpServers } }),
  });
  expect(result.json().servers).toMatchObject([
    { key: "sequential-thinking", grade: "A", score: 4.2 },
    { key: "everything", grade: "A", score: 4 },
    { key: "memory", grade: "B", score: 3.91 },
    { key: "filesystem", grade: "B", score: 3.74 },
  ]);
  expect(result.code).toBe(0);
});

describe("the rubric", () => {
  const string = { type: "string" };
  const schemaOf = (schema: unknown) => scoreDimensions("get_it", "", schema);

  test.each([
    ["Get the order. It has many more words after that.", 1.5],
    ["Get the newest order. It has many more words after that.", 5],
  ])("purpose of %j is %d", (description, points) => {
    expect(scoreDimensions("get_order", description, {}).purpose).toBe(points);
  });

  test.each([
    ["a sound schema", { type: "object", properties: { a: string }, required: ["a"] }, 5],
    ["another root type", { type: "array" }, 3.5],
    ["untyped properties", { type: "object", properties: { a: {}, b: true, c: { enum: [1] } } }, 3],
    ["undeclared names", { type: "object", required: ["constructor", "b"] }, 4],
    ["more faults than points", { properties: { a: {}, b: {}, c: {}, d: {} } }, 0],
    ["no object", "text", 2],
  ])("schema validity of %s", (_, schema, points) => {
    expect(schemaOf(schema).schema).toBe(points);
  });

  test("an exact half rounds to the even digit", () => {
    const properties = Object.fromEntries(
      [..."abcdefgh"].map((name) => [name, { description: name === "a" ? "abc" : " ab " }]),
    );
    expect(schemaOf({ properties }).parameters).toBe(0.62);
  });

  test.each([
    ["get-sum", 2.5],
    ["Run", 2.5],
    ["do", 2],
    ["ls", 3],
    ["get_sum", 5],
  ])("naming of %s is %d", (name, points) => {
    expect(scoreDimensions(name, "", {}).naming).toBe(points);
  });

  test("a server's score weighs its worst tool, repeated names and having no tools", () => {
    expect([
      serverScore([5, 3], 0),
      serverScore([5, 3], 2),
      serverScore([0.2], 1),
      serverScore([], 0),
    ]).toEqual([3.6, 3, 0, 0]);
    expect([3.996, 3.994, 3.3, 2.6, 1.8, 1.79].map(letterFor).join("")).toBe("ABBCDF");
  });

  test("a well-described surface gets an A with no findings", async () => {
    expect(await gradeSurface(surfaceOf([tool("list_orders"), tool("get_invoice")]))).toMatchObject({
      grade: "A",
      score: 5,
      findings: [],
    });
  });
});

describe("vouch grade", () => {
  const bad = { name: "do", inputSchema: { type: "object" } };
  const saved = tempFolder({
    "good.json": { tools: [tool("list_orders")] },
    "warn.json": { tools: [tool("list_orders", { description: "Returns orders" })] },
    "bad.json": { tools: [bad] },
  });

  test("sees a bad tool on a second page, and asks for nothing but tools", async () => {
    const cwd = tempFolder({ "s.json": { pages: [[tool("list_orders")], [bad]], prompts: [], log: "log" } });
    const { json } = await run(cwd, ["grade", "--json", "--", process.execPath, SERVER, "s.json"]);
    expect(json().servers[0]).toMatchObject({
      grade: "C",
      tools: [{ name: "list_orders" }, { name: "do", score: 1.95 }],
    });
    const messages = read(cwd, "log")
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));
    expect(messages.map(({ method }) => method)).toEqual([
      "initialize",
      "notifications/initialized",
      "tools/list",
      "tools/list",
    ]);
    expect(messages[0].params.capabilities).toEqual({});
  });

  test("grades the rest when tools are malformed", async () => {
    const cwd = tempFolder({
      "s.json": { tools: [null, tool("list_orders"), tool("get_invoice", { inputSchema: "none" })] },
    });
    const { json, code } = await run(cwd, ["grade", "--json", "--", process.execPath, SERVER, "s.json"]);
    const [{ tools, findings }] = json().servers;
    expect(tools).toMatchObject([
      { name: "list_orders", score: 5 },
      { name: "get_invoice", dimensions: { schema: 2 } },
    ]);
    expect(findings.slice(0, 2)).toMatchObject([
      { code: "malformed-tool", level: "error", tool: "tools[0]" },
      { code: "malformed-tool", level: "error", tool: "get_invoice" },
    ]);
    expect(code).toBe(0);
  });

  test.each([
    ["bad.json", 0],
    ["bad.json --min C", 1],
    ["bad.json --min d", 0],
    ["good.json --min A --fail-on warn", 0],
    ["warn.json --fail-on error", 0],
    ["warn.json --fail-on warn", 1],
    ["bad.json --fail-on warn", 1],
    ["good.json --min Z", 2],
    ["good.json --min E", 2],
    ["good.json --fail-on loud", 2],
    ["good.json --config .mcp.json", 2],
    ["missing.json", 3],
  ])("--surface %s exits %d", async (args, code) => {
    expect((await run(saved, ["grade", "--surface", ...args.split(" ")])).code).toBe(code);
  });

  test("the report has bars and fixes, and says that nothing was run", async () => {
    const { stdout } = await run(saved, ["grade", "--surface", "bad.json"]);
    expect(stdout).toMatch(/do +D 1\.95 +····· +█████/);
    expect(stdout).toMatch(/error missing-description\n +do: It has no description\.\n +fix: /);
    expect(stdout).toContain("No tool was called and no agent was run");
    expect((await run(saved, ["grade", "--surface", "bad.json", "--quiet", "--min", "B"])).stdout).toMatch(
      /^server {2}D 1\.95\/5 .*under --min B\n$/,
    );
  });

  test("a dead server is named and gets no grade, and a failed gate wins over it", async () => {
    const cwd = tempFolder({
      ".mcp.json": { mcpServers: { dead: entry("dead.json"), poor: entry("poor.json") } },
      "dead.json": { exits: "no database" },
      "poor.json": { tools: [bad] },
    });
    const result = await run(cwd, ["grade", "--config", ".mcp.json", "--json"]);
    expect(result.json()).toMatchObject({
      servers: [{ key: "poor" }],
      errors: [{ server: "dead", code: "server-exited" }],
    });
    expect(result.stderr).toMatch(/error: dead: .*\n.*no database/);
    expect(result.code).toBe(3);

    const gated = await run(cwd, [
      "grade",
      "--config",
      ".mcp.json",
      "--min",
      "B",
      "--format",
      "github",
      "--format",
      "junit=j.xml",
    ]);
    expect(gated.stdout).toMatch(/::error file=\.mcp\.json,.*low-grade/);
    expect(read(cwd, "j.xml")).toContain('failures="1" errors="1"');
    expect(gated.code).toBe(1);
  });
});
