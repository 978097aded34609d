import { delay, HttpResponse, http } from "msw";
import { describe, expect, test } from "vitest";
import { vouch } from "../support/cli.js";
import { tempFolder } from "../support/files.js";
import { searchHandler, serveHandlers } from "../support/registry.js";
import { measurement, scoresFile } from "../support/scores.js";
import { BROKEN, FILES, HEALTHY, npx, project, run, script } from "./support.js";

const always = (respond) => http.get("*", respond);
const FAULTS = [
  ["a web page", always(() => HttpResponse.html("<!doctype html><title>Parked</title>")), "invalid-reply"],
  ["other JSON", always(() => HttpResponse.json({ results: [] })), "invalid-reply"],
  ["an empty reply", always(() => new HttpResponse(null)), "invalid-reply"],
  ["a 404", always(() => new HttpResponse(null, { status: 404 })), "invalid-reply"],
  ["a newer format", always(() => HttpResponse.json({ format: 2 })), "newer-format"],
  ["a 401", always(() => new HttpResponse(null, { status: 401 })), "unauthorized"],
  [
    "a 503",
    always(() => new HttpResponse(null, { status: 503, headers: { "retry-after": "99" } })),
    "http-error",
  ],
];

describe("what is asked", () => {
  test("the key, then the package, and equal queries once", async () => {
    const registry = await serveHandlers(searchHandler(...FILES));
    const files = project({ files: BROKEN, one: BROKEN, two: BROKEN });
    const { json } = await run(files, ["--api", registry.url, "--json"]);
    expect(json().servers.map(({ match }) => match.by)).toEqual(["key", "package", "package"]);
    expect(registry.queries().sort()).toEqual(["@example/files", "files", "one", "two"]);
    expect(registry.requests.map(({ url }) => url)).toContain(
      "/v1/search?q=%40example%2Ffiles&version=1.2.0",
    );
  });

  test("searches run side by side", async () => {
    const waiting = [];
    const registry = await serveHandlers(
      always(async () => {
        // Nobody is answered until everybody has asked.
        await new Promise((resolve) => waiting.push(resolve) === 10 && waiting.map((release) => release()));
        return HttpResponse.json(scoresFile());
      }),
    );
    const servers = Object.fromEntries(Array.from({ length: 10 }, (_, index) => [`own${index}`, script]));
    expect((await run(project(servers), ["--api", registry.url])).code).toBe(0);
  });

  test("nothing about an entry that a file answers, or that is off, skipped or private", async () => {
    const registry = await serveHandlers(searchHandler(...FILES));
    const servers = {
      answered: HEALTHY,
      "needs-more": BROKEN,
      off: { ...npx("off-package"), disabled: true },
      skipped: npx("skipped-package"),
      "Secret-Key": npx("public-package"),
      scoped: npx("@corp/tool"),
      python: { command: "uvx", args: ["corp-tool"] },
      hosted: { url: "https://mcp.corp.example/x" },
      inside: { url: "http://wiki.internal/mcp" },
      image: { command: "docker", args: ["run", "images.corp.example/team/tool"] },
      matched: script,
      "inner-image": { command: "docker", args: ["run", "-i", "images.internal/team/tool"] },
      "inner-git": { command: "uvx", args: ["--from", "git+https://git.internal/team/tool", "tool"] },
      "by-default": { url: "${URL:-https://mcp.internal/mcp}" },
      "by-port": { url: "https://mcp.internal:${PORT}/mcp" },
      "two-packages": { command: "npx", args: ["-p", "@corp/a", "-p", "@corp/b", "serve"] },
      "own-registry": { command: "npx", args: ["--registry=https://npm.corp.example", "unscoped@1.2.3"] },
    };
    const policy = {
      private: ["secret-*", "@corp/*", "Corp_*", "*.corp.example", "*.internal"],
      servers: { skipped: { skip: true }, matched: { match: "npm:@corp/db" } },
    };
    const files = project(servers, [FILES[1]], { "vouch.json": policy });
    const { code } = await run(files, ["--api", registry.url, "--scores", "scores.json"]);
    expect(code).toBe(1);
    expect(registry.queries()).toEqual(["needs-more", "@example/files"]);
  });

  test.each([
    "",
    " ",
    "https://user:pass@example.com",
    "/home/someone/project",
    "C:\\Users\\someone",
    "TOKEN=abc",
    "line\nbreak",
    "\ud800",
    "x".repeat(300),
    `ghp_${"a1".repeat(18)}`,
  ])("the key %j is kept here, and its package still matches", async (key) => {
    const registry = await serveHandlers(searchHandler(...FILES));
    const { code } = await run(project({ [key]: BROKEN }), ["--api", registry.url]);
    expect({ code, queries: registry.queries() }).toEqual({ code: 1, queries: ["@example/files"] });
  });

  test("the default registry never hears of a private network's image", async () => {
    const registry = await serveHandlers(searchHandler());
    const files = project({ tool: { command: "docker", args: ["run", "images.internal:5000/tool"] } });
    await run(files, [], { defaultApi: registry.url });
    expect(registry.queries()).toEqual(["tool"]);
  });

  test("no request carries a secret", async () => {
    const registry = await serveHandlers(searchHandler());
    const cwd = tempFolder(
      project({
        stdio: { ...npx("some-package", "--token", "hunter2"), env: { KEY: "hunter2" } },
        remote: { url: "https://me:hunter2@mcp.example.com/hunter2?k=hunter2", headers: { key: "hunter2" } },
      }),
    );
    const { stdout, stderr } = await vouch(["check", "--api", registry.url, "--json"], { cwd });
    expect(registry.queries().sort()).toEqual(["mcp.example.com", "remote", "some-package", "stdio"]);
    expect(JSON.stringify([registry.requests, stdout, stderr])).not.toContain("hunter2");
  });

  test("--offline sends nothing", async () => {
    const registry = await serveHandlers(searchHandler(...FILES));
    await run(project({ files: BROKEN }), ["--offline", "--api", registry.url], { defaultApi: registry.url });
    expect(registry.requests).toEqual([]);
  });

  test("VOUCH_TOKEN goes to a named registry, and not to the default one", async () => {
    const registry = await serveHandlers(searchHandler(...FILES));
    const files = project({ files: BROKEN });
    await run(files, [], { env: { VOUCH_TOKEN: "t0ken" }, defaultApi: registry.url });
    await run(files, [], { env: { VOUCH_TOKEN: "t0ken\n", VOUCH_API: registry.url } });
    expect(registry.requests.map(({ headers }) => headers.authorization)).toEqual([
      undefined,
      "Bearer t0ken",
    ]);
  });
});

describe("what is believed", () => {
  test("a failing server links to its page", async () => {
    const registry = await serveHandlers(searchHandler(...FILES));
    const { stdout } = await run(project({ files: BROKEN }), ["--api", `${registry.url}/base/`]);
    expect(stdout).toContain(
      `Details: ${registry.url}/base/servers/npm%3A%40example%2Ffiles?version=1.2.0\n`,
    );
    expect(stdout).toContain("Fixed in 1.3.0.");
  });

  test("a near match from a registry is dropped", async () => {
    const registry = await serveHandlers(always(() => HttpResponse.json(scoresFile(...FILES))));
    const { json } = await run(project({ file: script }), ["--api", registry.url, "--json"]);
    expect(json().servers[0].status).toBe("not-found");
  });

  test("a registry's local record is not confirmed", async () => {
    const registry = await serveHandlers(searchHandler(measurement({ type: "local", name: "db" })));
    const { json } = await run(project({ db: script }), ["--api", registry.url, "--json"]);
    expect(json().servers[0].match).toMatchObject({ source: "registry", confirmed: false });
  });
});

describe("a named registry that fails", () => {
  test.each(FAULTS)("with %s is exit 3, never not-found", async (_, handler, code) => {
    const registry = await serveHandlers(handler);
    const { json } = await run(project({ files: HEALTHY }), ["--api", registry.url, "--json"]);
    expect(json()).toMatchObject({
      exitCode: 3,
      degraded: false,
      error: { code },
      servers: [{ status: "error" }],
    });
  });

  test("by never answering ends at --timeout", async () => {
    const registry = await serveHandlers(always(() => delay("infinite")));
    const cwd = tempFolder(project({ files: HEALTHY }));
    const { code, stderr } = await vouch(["check", "--api", registry.url, "--timeout", "200ms"], { cwd });
    expect({ code, stderr }).toEqual({
      code: 3,
      stderr: `error: ${registry.url} did not answer within 200ms.\n`,
    });
  });

  test("for one entry leaves another's failure to decide", async () => {
    const registry = await serveHandlers(
      always(({ request }) =>
        request.url.includes("q=own") ? new HttpResponse(null, { status: 400 }) : undefined,
      ),
      searchHandler(...FILES),
    );
    const { json } = await run(project({ own: script, files: BROKEN }), ["--api", registry.url, "--json"]);
    expect(json()).toMatchObject({ exitCode: 1, servers: [{ status: "error" }, { status: "fail" }] });
  });

  test("is an outage, and no finding for --strict or --min-scored", async () => {
    const flags = ["--api", "http://127.0.0.1:1", "--strict", "--min-scored", "1"];
    expect((await run(project({ files: HEALTHY }), flags)).code).toBe(3);
  });
});

describe("the default registry", () => {
  test.each([...FAULTS, ["silence", always(() => delay("infinite"))]])(
    "is replaced by the bundled scores after %s",
    async (_, handler) => {
      const registry = await serveHandlers(handler);
      const { json, stderr } = await run(project({ own: script }), ["--json"], { defaultApi: registry.url });
      expect(json()).toMatchObject({
        exitCode: 0,
        degraded: true,
        error: null,
        servers: [{ status: "not-found" }],
      });
      expect(stderr).toMatch(/^warning: .*bundled/);
    },
  );

  test("is replaced for the whole run, also where it answered", async () => {
    const registry = await serveHandlers(
      always(async ({ request }) => {
        if (!request.url.includes("q=own")) return;
        await delay(50);
        return new HttpResponse(null, { status: 400 });
      }),
      searchHandler(...FILES),
    );
    const { json } = await run(project({ files: BROKEN, own: script }), ["--json"], {
      defaultApi: registry.url,
    });
    expect(json()).toMatchObject({ exitCode: 0, degraded: true, summary: { servers: { "not-found": 2 } } });
  });

  test("is not missed when files answer every entry", async () => {
    const { json } = await run(project({ files: HEALTHY }), [
      "--json",
      "--scores",
      "scores.json",
      "--strict",
    ]);
    expect(json()).toMatchObject({ exitCode: 0, degraded: false });
  });
});
