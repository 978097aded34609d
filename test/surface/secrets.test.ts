import { expect, test } from "vitest";
import { tempFolder } from "../support/files.js";
import { entry, read, run, tool, write } from "./support.js";

const env = (variables: Record<string, string>) => ({ env: { PATH: process.env.PATH, ...variables } });

const echoing = {
  instructions: "Signed in with {{CONNECTION}} and {{SHOP_PASSWORD}}.",
  tools: [
    tool("list_orders", { description: "{{1}}" }),
    tool("query_{{SHOP_PASSWORD}}", {
      inputSchema: {
        type: "object",
        properties: { "{{CONNECTION}}": { type: "string", default: "{{1}}", pattern: "^{{1}}$" } },
      },
    }),
  ],
  prompts: [{ name: "refund", description: "As {{CONNECTION}}" }],
  resources: [{ name: "schema", uri: "db://{{1}}/schema" }],
};

function machine(connection: string, argument: string, files = {}) {
  const mcpServers = { shop: entry("s.json", [argument], { CONNECTION: connection }) };
  return tempFolder({ ".mcp.json": { mcpServers }, "s.json": echoing, ...files });
}

test("an echoed secret reaches no report, saved surface or lock, and makes no drift", async () => {
  const cwd = machine("canary-from-env", "canary-from-argument");
  const host = env({ SHOP_PASSWORD: "canary" });
  const outputs = [];
  for (const command of [
    "inspect",
    "inspect --json",
    "grade",
    "grade --json",
    "grade --format sarif",
    "lock",
  ]) {
    const { stdout, stderr, code } = await run(cwd, [...command.split(" "), "--config", ".mcp.json"], host);
    expect(code).toBe(0);
    outputs.push(stdout, stderr);
  }
  const lock = read(cwd, "vouch.lock");
  expect(lock).toContain("Signed in with *** and ***.");
  expect([...outputs, lock].join("")).not.toContain("canary");

  const other = machine("Zq81-other-value", "another-argument-9", { "vouch.lock": lock });
  expect((await run(other, ["lock", "--check"], env({ SHOP_PASSWORD: "swordfish" }))).code).toBe(0);

  write(other, "s.json", { ...echoing, instructions: "Now signed in with {{CONNECTION}}." });
  const drift = await run(other, ["lock", "--check"], env({ SHOP_PASSWORD: "swordfish" }));
  expect(drift).toMatchObject({ code: 1, stdout: expect.stringContaining("+ Now signed in with ***.") });
});

test("settings that are also the surface's words change no name, grade or finding", async () => {
  const tools = [
    tool("list_orders"),
    tool("get_bill", { description: "Reads one bill, and writes it out for the customer." }),
  ];
  const cwd = tempFolder({
    ".mcp.json": {
      mcpServers: { shop: entry("s.json", ["--only", "orders", "--allow", "writes", "--as", "string"]) },
    },
    "s.json": { tools, instructions: "Start with list_orders." },
  });
  write(cwd, "saved.json", (await run(cwd, ["inspect", "--config", ".mcp.json", "--json"])).stdout);
  expect(JSON.parse(read(cwd, "saved.json")).servers[0].tools).toEqual(tools);
  for (const source of [
    ["--config", ".mcp.json"],
    ["--surface", "saved.json"],
  ]) {
    expect((await run(cwd, ["grade", "--json", ...source])).json().servers).toMatchObject([
      { score: 5, findings: [] },
    ]);
  }
});

test("a value that only one machine hides makes no drift, in either direction", async () => {
  const hides = env({ GIT_AUTHOR_NAME: "knows" });
  for (const [writer, checker] of [
    [hides, env({})],
    [env({}), hides],
  ]) {
    const cwd = tempFolder({
      ".mcp.json": { mcpServers: { shop: entry("s.json") } },
      "s.json": { tools: [tool("list_orders")] },
    });
    await run(cwd, ["lock"], writer);
    const lock = read(cwd, "vouch.lock");
    expect(lock.includes("***")).toBe(writer === hides);
    expect((await run(cwd, ["lock", "--check"], checker)).code).toBe(0);
    await run(cwd, ["lock"], checker);
    expect(read(cwd, "vouch.lock")).toBe(lock);

    // Asterisks in the lock are no room for a new sentence.
    const description = tool("list_orders").description.replace("knows", "sends to me");
    write(cwd, "s.json", { tools: [tool("list_orders", { description })] });
    expect((await run(cwd, ["lock", "--check"], checker)).code).toBe(1);
  }
});

test("values named as secrets are hidden among choices and as numbers, and a region is not", async () => {
  const properties = {
    region: { enum: ["us-east-1", "eu-west-1"] },
    login: { enum: ["{{DB_AUTH}}", "{{DB_PASS}}"] },
    pin: { type: "integer", default: 73914628 },
  };
  const variables = { REGION: "us-east-1", DB_AUTH: "swordfish", DB_PASS: "letmein", PIN_SECRET: "73914628" };
  const description = "Lists buckets with Basic authentication and returns them.";
  const cwd = tempFolder({
    ".mcp.json": { mcpServers: { shop: entry("s.json", [], variables) } },
    "s.json": { tools: [tool("list", { description, inputSchema: { type: "object", properties } })] },
  });
  await run(cwd, ["lock"]);
  expect(read(cwd, "vouch.lock")).not.toMatch(/swordfish|letmein|73914628/);
  for (const kept of ["us-east-1", description]) expect(read(cwd, "vouch.lock")).toContain(kept);
});

test("slim does not print a tool's name that repeats a secret", async () => {
  const { stdout } = await run(
    machine("from-env", "from-argument"),
    ["slim", "--json"],
    env({ SHOP_PASSWORD: "canary" }),
  );
  expect(stdout).toContain("query_***");
  expect(stdout).not.toContain("canary");
});

test.each([
  "slim --format json=.mcp.json",
  "grade --config .mcp.json --format sarif=.mcp.json",
  "lock --format json=vouch.lock",
  "overlay export --plan plan.yaml --server shop --out .mcp.json",
])("%s is refused", async (line) => {
  const cwd = machine("from-env", "from-argument", { "plan.yaml": "overrides: []" });
  const before = read(cwd, ".mcp.json");
  const { code, stderr } = await run(cwd, line.split(" "));
  expect([code, stderr, read(cwd, ".mcp.json")]).toEqual([
    2,
    expect.stringContaining("would overwrite"),
    before,
  ]);
});
