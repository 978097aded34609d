import { describe, expect, test } from "vitest";
import { matchServer } from "../../src/scores/match.js";
import { indexServers } from "../../src/scores/servers.js";
import { measurement, scoresFile, tool } from "../support/scores.js";
import { BROKEN, FILES, HEALTHY, npx, project, reportOf, run, script } from "./support.js";

const onHost = (id, aliases) =>
  measurement({ id: `remote:${id}`, type: "remote", name: id.split("/")[0], version: null, aliases });

const SCORES = [
  ...FILES,
  measurement({ name: "@example/hub", aliases: ["hub"] }),
  measurement({ type: "oci", name: "example/hub", aliases: ["hub"] }),
  measurement({ name: "example-time" }),
  measurement({ type: "pypi", name: "Example_Time" }),
  measurement({ type: "local", name: "internal", version: null }),
  onHost("mcp.example.com", []),
  onHost("tools.example.com/mail", ["mail"]),
  onHost("tools.example.com/chat", ["chat"]),
  onHost("many.example.com/maps", ["maps"]),
];

async function serverFor(key, entry, scores = SCORES) {
  return (await reportOf(project({ [key]: entry }, scores))).servers[0];
}

describe("matching", () => {
  test.each([
    ["files", HEALTHY, "npm:@example/files", "key", true],
    ["FILES", HEALTHY, "npm:@example/files", "key", true],
    ["mine", HEALTHY, "npm:@example/files", "package", true],
    ["files", npx("@example/hub"), "npm:@example/hub", "package", true],
    ["hub", { command: "docker", args: ["run", "-i", "example/hub"] }, "oci:example/hub", "key", true],
    ["time", npx("example-time"), "npm:example-time", "package", true],
    ["time", { command: "uvx", args: ["example.time"] }, "pypi:Example_Time", "package", true],
    ["docs", { url: "https://MCP.example.com/x" }, "remote:mcp.example.com", "host", true],
    ["chat", { url: "https://tools.example.com/chat" }, "remote:tools.example.com/chat", "key", true],
    ["other", { url: "https://many.example.com/other" }, "remote:many.example.com/maps", "host", false],
    ["files", { command: "example-files" }, "npm:@example/files", "key", false],
    ["internal", script, "local:internal", "key", true],
  ])("%s launching %j is %s, by %s", async (key, entry, id, by, confirmed) => {
    expect((await serverFor(key, entry)).match).toMatchObject({ id, by, confirmed, source: "file" });
  });

  test.each([
    ["files", npx("@someone/files")],
    ["files", { url: "https://files.example.com" }],
    ["file", script],
    ["mine", npx("files")],
    ["mine", npx("@example/files-extra")],
    ["mine", npx("Example-Time")],
    ["mine", { command: "uvx", args: ["hub"] }],
    ["mine", { url: "https://sub.mcp.example.com" }],
    ["internal", npx("internal")],
  ])("%s launching %j takes nobody's scores", async (key, entry) => {
    expect(await serverFor(key, entry)).toMatchObject({ status: "not-found", match: null, tools: [] });
  });

  test.each([
    ["hub", script, ["npm:@example/hub", "oci:example/hub"]],
    [
      "x",
      { url: "https://tools.example.com/x" },
      ["remote:tools.example.com/chat", "remote:tools.example.com/mail"],
    ],
  ])("%s launching %j is ambiguous", async (key, entry, candidates) => {
    expect(await serverFor(key, entry)).toMatchObject({ status: "ambiguous", match: null, candidates });
  });

  test("an unconfirmed match counts, and says how to settle it", async () => {
    const server = await serverFor("files", script, [FILES[0]]);
    expect(server.status).toBe("fail");
    expect(server.warnings).toEqual([
      { code: "unconfirmed-match", message: expect.stringMatching(/match.*skip/) },
    ]);
  });
});

describe("versions", () => {
  test("a pinned version that was not measured names those that were", async () => {
    const server = await serverFor("files", npx("@example/files@1.2.5"));
    expect(server).toMatchObject({ status: "unmeasured", measuredVersions: ["1.2.0", "1.3.0"], tools: [] });
    expect(server.message).toBe("no score for 1.2.5, only for 1.3.0 and 1.2.0");
  });

  test.each([
    ["@example/files", "1.3.0", "pass"],
    ["@example/files@latest", "1.3.0", "pass"],
    ["@example/files@~1.2", "1.2.0", "fail"],
    ["@example/files@^2", null, "unmeasured"],
  ])("%s takes %s", async (spec, version, status) => {
    expect(await serverFor("files", npx(spec))).toMatchObject({ status, match: { version } });
  });

  test.each([
    ["the tool still fails", "1.2.1", [tool("move", 69)]],
    ["the tool is unmeasured", "1.2.1", [tool("move", null), tool("read", 100)]],
    ["the tool is gone", "1.2.1", [tool("read", 100)]],
    ["another tool fails", "1.2.1", [tool("move", 100), tool("read", 20)]],
    ["it is a prerelease", "1.2.1-rc.1", [tool("move", 100)]],
    ["it is lower", "1.1.0", [tool("move", 100)]],
    ["it is not the lowest", "1.4.0", [tool("move", 100)]],
  ])("fixedIn passes over a version when %s", async (_, version, tools) => {
    const server = await serverFor("files", BROKEN, [measurement({ version, tools }), ...FILES]);
    expect(server.fixedIn).toBe("1.3.0");
  });

  test("fixedIn is null when no version fixes it", async () => {
    expect(await serverFor("files", BROKEN, [FILES[0]])).toMatchObject({ status: "fail", fixedIn: null });
  });
});

describe("several scores files", () => {
  const flags = ["--offline", "--json", "--scores", "scores.json", "--scores", "second.json"];
  const serverWith = async (entry, first, second) =>
    (await run(project({ files: entry }, first, { "second.json": scoresFile(...second) }), flags)).json()
      .servers[0];

  test("the first that has the version answers", async () => {
    expect((await serverWith(BROKEN, [measurement()], FILES)).status).toBe("pass");
    expect((await serverWith(BROKEN, [FILES[1]], FILES)).status).toBe("fail");
  });

  test("a fix may come from a later one", async () => {
    expect((await serverWith(BROKEN, [FILES[0]], [FILES[1]])).fixedIn).toBe("1.3.0");
  });
});

test("a local server's own record wins over a package that has its key as an alias", async () => {
  const own = measurement({ type: "local", name: "files", version: null, tools: [tool("read", 20)] });
  expect(await serverFor("files", script, [...FILES, own])).toMatchObject({
    status: "fail",
    match: { id: "local:files" },
  });
});

test.each([
  [".", ["-p", "@example/files", "serve"], "1.2.0"],
  [".", ["@example/files@>=1"], "1.2.0"],
  [".", ["@example/files@^1.3"], "1.3.0"],
  ["tools", ["@example/files"], "1.2.0"],
])("with 1.2.0 installed, npx in %s with %j is checked at %s", async (cwd, args, version) => {
  const installed = {
    "node_modules/@example/files/package.json": { name: "@example/files", version: "1.2.0" },
    "tools/empty": "",
  };
  const report = await reportOf(project({ files: { command: "npx", args, cwd } }, FILES, installed));
  expect(report.servers[0].match.version).toBe(version);
});

test("the policy's version is that of the package that it names, not the image's tag", async () => {
  const policy = { servers: { files: { match: "npm:@example/files", version: "1.2.0" } } };
  const image = { command: "docker", args: ["run", "example/files:9.0.0"] };
  const report = await reportOf(project({ files: image }, FILES, { "vouch.json": policy }));
  expect(report.servers[0]).toMatchObject({ status: "fail", match: { version: "1.2.0" } });
});

test("the policy can choose among the servers of one repository", async () => {
  const name = "github.com/example/servers";
  const records = ["a", "b"].map((part) => measurement({ id: `git:${name}#${part}`, type: "git", name }));
  const wanted = { key: "x", identity: { type: "git", name } } as const;
  const { named } = indexServers(records);
  expect((await matchServer(wanted, named)).kind).toBe("ambiguous");
  expect(await matchServer({ ...wanted, id: `git:${name}#b` }, named)).toMatchObject({
    server: { id: `git:${name}#b` },
  });
});
