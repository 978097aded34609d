import { expect, test } from "vitest";
import { tempFolder } from "../support/files.js";
import { needSandbox } from "../support/sandbox.js";
import { gists, measure, reach, stdio } from "../support/servers.js";

const withCases = (cases: string, target: string[]) =>
  measure(["--cases", "cases.yaml", ...target], { cwd: tempFolder({ "cases.yaml": cases }) });

const CASES = `
- tool: find_order
  arguments: { order: A-7731 }
  expect: { contains: pen, matches: '"total":\\d+', json: { items: [ink] } }
- tool: find_order
  arguments: { order: B-0 }
  expect: { error: true, contains: Unknown }
- tool: add
  arguments: { a: 20417, b: 3 }
  expect: { equals: 20420 }
`;

test("a case reaches a tool that generation cannot", async () => {
  const run = await withCases(CASES, await reach("http", "notes", "--only=find_order,add"));
  expect(gists(run.tools)).toEqual({ find_order: "works 100", add: "works 100" });
  expect(run.code).toBe(0);
});

test("a wrong answer makes the tool broken, and the case's values stay out of the scores", async (context) => {
  needSandbox(context);
  const run = await withCases(CASES, stdio("notes", "--only=find_order,add", "--bug=1"));
  expect(run.tools.add).toMatchObject({ verdict: "broken" });
  expect(run.tools.add.findings[0]).toMatchObject({
    code: "case-failed",
    message: expect.stringContaining('case 3: "equals" was not met'),
    arguments: { a: "<from case 3>", b: "<from case 3>" },
  });
  expect(run.stdout).not.toMatch(/2041\d|20420|A-7731/);
  expect(run.code).toBe(1);
});

test("a polite refusal of a case is broken, but a missing network is not", async () => {
  const cases =
    "cases:\n  - { tool: refuses_everything, arguments: { name: a } }\n  - { tool: fetch_fails, arguments: { name: a } }";
  const run = await withCases(cases, await reach("http", "traps", "--only=refuses_everything,fetch_fails"));
  expect(gists(run.tools)).toEqual({
    refuses_everything: "broken case-failed",
    fetch_fails: "unmeasured network",
  });
  expect(run.stderr).toContain("A case for fetch_fails was not judged: it needs a network");
});

test("a case does not make a writing tool safe to call", async () => {
  const run = await withCases(
    "- { tool: create_note, arguments: { body: a } }",
    await reach("http", "notes", "--only=create_note"),
  );
  expect(gists(run.tools)).toEqual({ create_note: "unmeasured not-safe" });
});

test.each([
  ["- tool: add\n- tool: add\n  expects: {}", 'cases.yaml, line 2: Unrecognized key: "expects"'],
  ["- tool: add\n  expect: { matches: '(' }", "expect.matches: not a regular expression"],
  ["tools: []", "must be a list of cases"],
  ["", "cases.yaml is empty"],
  ["- { tool: add, server: typo }", 'case 1 is for the server "typo", which is not here'],
  ["- tool: ad", 'case 1 is for the tool "ad", which no server here has'],
])("the cases file %j is exit 2, and names the cause", async (cases, message) => {
  const run = await withCases(cases, await reach("http", "notes", "--only=add"));
  expect(run.stderr).toContain(message);
  expect(run.code).toBe(2);
});
