import { Readable } from "node:stream";
import fc from "fast-check";
import { stringify as toToml } from "smol-toml";
import { expect, test } from "vitest";
import { stringify as toYaml } from "yaml";
import { readConfig } from "../../src/config/read.js";
import { literalSecretPlaces } from "../../src/config/secrets.js";
import { expandLaunch } from "../../src/config/variables.js";
import { VouchError } from "../../src/core/errors.js";
import { LAUNCHERS } from "../../src/identity/launchers/index.js";
import { resolveLaunch } from "../../src/identity/resolve.js";
import { testHost } from "../support/host.js";

const RUNS = { seed: 20_261_225, numRuns: 1000 };
/** It would pass as a package, an image or a host, so only a launcher's grammar keeps it out. */
const SECRET = "planted9secret";
const host = testHost();
const FORMATS = [(value: object) => JSON.stringify(value, null, 1), toYaml, toToml];

/** All that a report could show of a config. Any error but a `VouchError` is thrown on. */
async function shownOf(text: string) {
  try {
    const { entries, warnings } = await readConfig("-", { ...host, stdin: Readable.from([text]) });
    const servers = entries.map(({ key, launch }) => {
      if (launch.kind === "invalid") return { key, launch };
      const { unset } = expandLaunch(launch, { env: {}, home: host.home, projectFolder: host.cwd });
      const { identity, range } = resolveLaunch(launch, { projectFolder: host.cwd });
      return { key, identity, range, unset, places: literalSecretPlaces(launch) };
    });
    return { servers, warnings };
  } catch (error) {
    if (error instanceof VouchError) return { error: error.message };
    throw error;
  }
}

const word = fc.oneof(
  fc.constantFrom(...LAUNCHERS.flatMap((launcher) => launcher.programs)),
  fc.constantFrom(
    ..."run x dlx exec tool -c /c -p -m -- - --from --header && | ; $@ ${a:- } ' \" \\ \0".split(" "),
  ),
  fc.constantFrom("node_modules/.bin/a", "git+https://a/@", "http://[", "a@npm:", "__proto__", "a=b", ""),
  fc.string({ unit: "binary", maxLength: 8 }),
);
const words = fc.array(word, { maxLength: 8 });

test("no command line makes the readers throw", async () => {
  const argument = fc.oneof(
    word,
    word,
    words.map((list) => list.join(" ")),
  );
  await fc.assert(
    fc.asyncProperty(argument, fc.array(argument, { maxLength: 8 }), async (command, args) => {
      const { servers } = await shownOf(
        JSON.stringify({ mcpServers: { a: { command, args }, b: { url: command } } }),
      );
      expect(servers).toHaveLength(2);
    }),
    RUNS,
  );
});

test("no shape of document makes the readers throw anything but a VouchError", async () => {
  const key = fc.constantFrom(
    ..."mcpServers servers mcp projects extensions command path args env url type transport name tools __proto__ toString".split(
      " ",
    ),
  );
  const shape = fc.anything({
    key,
    maxDepth: 4,
    values: [word, fc.integer(), fc.boolean(), fc.constant(null)],
  });
  await fc.assert(
    fc.asyncProperty(fc.dictionary(key, shape), async (value) => {
      expect(await shownOf(JSON.stringify(value))).toHaveProperty("servers");
      expect(await shownOf(toYaml(value))).toHaveProperty("servers");
    }),
    { ...RUNS, numRuns: 400 },
  );
});

/** What comes before a launcher's flags, and what comes after them. */
const launcher = fc.constantFrom(
  ...["npx", "npm exec", "pnpm dlx", "yarn dlx", "bunx", "bun x", "deno x", "uvx", "uv tool run", "pipx run"]
    .concat(["docker run", "dnx", "npx @smithery/cli run"])
    .map((before) => [before, "files"]),
  ["go run", "example.com/files"],
  ["npx mcp-remote", "https://mcp.example.com"],
  ["uvx mcp-proxy", "https://mcp.example.com"],
);
const carrier = fc.constantFrom(
  SECRET,
  `KEY=${SECRET}`,
  `owner/${SECRET}`,
  `-p${SECRET}`,
  `https://${SECRET}.example.com/${SECRET}`,
  `${SECRET}@1.0.0`,
);
const flagWithSecret = fc
  .tuple(fc.constantFrom("--token", "--key", "-Z", "--registry", "--env", "--header"), carrier, fc.boolean())
  .map(([flag, value, isJoined]) => (isJoined ? [`${flag}=${value}`] : [flag, value]));
const wrapper = fc.constantFrom<(line: string[]) => string[]>(
  (line) => line,
  (line) => ["cmd", "/c", ...line],
  (line) => ["env", `KEY=${SECRET}`, ...line],
  (line) => ["sh", "-c", `export KEY=${SECRET} && ${line.join(" ")}`],
  (line) => ["vault", "--token", SECRET, "--", ...line],
  (line) => [line.join(" ")],
);
const entryWithSecrets = fc.oneof(
  fc
    .tuple(launcher, fc.array(flagWithSecret, { maxLength: 2 }), fc.array(carrier, { maxLength: 2 }), wrapper)
    .map(([[before = "", after = ""], flags, trailing, wrap]) => {
      const [command, ...args] = wrap([...before.split(" "), ...flags.flat(), after, ...trailing]);
      return { command, args, env: { KEY: SECRET } };
    }),
  fc
    .constantFrom(
      `https://${SECRET}:${SECRET}@example.com/${SECRET}?${SECRET}=${SECRET}#${SECRET}`,
      `git+https://${SECRET}@example.com/owner/repo@${SECRET}#${SECRET}`,
      `https://user:${SECRET}.a/b@example.com`,
    )
    .chain((url) =>
      fc.constantFrom<object>(
        { url, headers: { Authorization: SECRET } },
        { command: "npx", args: ["mcp-remote", url] },
        { command: "uvx", args: ["--from", url, "serve"] },
      ),
    ),
);

test("a planted secret never reaches an identity", async () => {
  await fc.assert(
    fc.asyncProperty(entryWithSecrets, fc.constantFrom(...FORMATS), async (entry, format) => {
      const shown = await shownOf(format({ mcpServers: { files: entry } }));
      expect(shown.servers).toHaveLength(1);
      expect(JSON.stringify(shown)).not.toContain(SECRET);
    }),
    RUNS,
  );
});

test("a planted secret never reaches the error or the warnings for a damaged file", async () => {
  const entry = { command: "npx", args: ["files", "--token", SECRET], env: { KEY: SECRET } };
  const damage = fc.tuple(fc.nat(), fc.nat(2), fc.constantFrom("", ..."\"'\\{}[],:=*&!|>#@%\t\n"));
  await fc.assert(
    fc.asyncProperty(fc.constantFrom(...FORMATS), damage, async (format, [at, removed, inserted]) => {
      const text = format({ mcpServers: { files: entry } });
      const start = at % text.length;
      const { error, warnings } = await shownOf(
        text.slice(0, start) + inserted + text.slice(start + removed),
      );
      expect(JSON.stringify({ error, warnings })).not.toMatch(/planted|9secret/);
    }),
    { ...RUNS, numRuns: 2000 },
  );
});
