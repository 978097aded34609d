import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { UsageError } from "../../src/core/errors.js";
import { type Plan, planProblems } from "../../src/overlay/plan.js";
import { readPlan } from "../../src/overlay/plan-file.js";
import { planText } from "../../src/overlay/plan-text.js";
import { applyPlan, viewOf } from "../../src/overlay/view.js";
import { tempFolder } from "../support/files.js";

const read = (content: unknown) => readPlan("plan.yaml", tempFolder({ "plan.yaml": content }));

describe("reading a plan", () => {
  test.each([
    ["{}\n", []],
    ["overrides:\n", []],
    ["server: ''\nnotes: null\noverrides: []\n", []],
    [
      "overrides:\n- original_name: a\n  new_name: null\n  hidden: yes\n",
      [{ original_name: "a", hidden: true }],
    ],
    ['{"overrides": [{"original_name": "a", "hidden": "false"}]}', [{ original_name: "a", hidden: false }]],
  ])("accepts %j", async (text, overrides) => {
    expect((await read(text)).plan.overrides).toEqual(overrides);
  });

  test.each([
    ["", "plan.yaml is empty"],
    ["- original_name: a", "plan.yaml is not a plan"],
    ["overrides:\n- original_name: a\n  hiden: true", 'line 3: overrides[0]: Unrecognized key: "hiden"'],
    [
      "overrides:\n- original_name: a\n  hidden: maybe",
      "line 3: overrides[0].hidden: expected true or false",
    ],
    ["overrides:\n- hidden: true", "line 2: overrides[0].original_name: expected string"],
    ["overrides:\n- original_name: a\n- original_name: a", 'line 3: "a" has two overrides'],
    ["overrides:\n- original_name: a\n  new_name: two words", '"two words" is not a tool name'],
    [
      "overrides:\n- {original_name: a, new_name: c}\n- {original_name: b, new_name: c}",
      '"a" and "b" would both be shown as "c"',
    ],
  ])("refuses %j", async (text, cause) => {
    const error = await read(text).catch((thrown) => thrown);
    expect(error).toBeInstanceOf(UsageError);
    expect(error.message).toContain(cause);
  });

  test("reads back what it writes, which stays text in a terminal", async () => {
    const texts = ["no", "1.0", "a: b", '"quoted"', "two\nlines", "\u001b[2J\u202e\u2028\u009b", "##[error]"];
    const plan = { overrides: texts.map((text) => ({ original_name: text, new_description: text })) };
    const text = planText(plan);
    expect(text).toMatch(/^[ -~\n]*$/);
    expect(text).not.toContain("##[");
    expect(text).toContain('"no"');
    expect((await read(text)).plan).toEqual(plan);
  });
});

describe("a plan against a server's tools", () => {
  const codes = (plan: Plan) => planProblems(plan, ["a", "b", "read_file"]).map(({ code }) => code);

  test.each([
    [[{ original_name: "x", hidden: true }], ["unknown-tool"]],
    [[{ original_name: "x", hidden: true, optional: true }], []],
    [[{ original_name: "a", new_name: "b" }], ["name-clash"]],
    [
      [
        { original_name: "a", new_name: "b" },
        { original_name: "b", hidden: true },
      ],
      [],
    ],
    [
      [
        { original_name: "a", new_name: "b" },
        { original_name: "b", new_name: "a" },
      ],
      [],
    ],
  ])("%j has the problems %j", (overrides, expected) => {
    expect(codes({ overrides })).toEqual(expected);
  });

  test("suggests the tool that was meant", () => {
    const [problem] = planProblems({ overrides: [{ original_name: "readFile" }] }, ["read_file"]);
    expect(problem.message).toContain('Did you mean "read_file"?');
  });

  test("a valid plan lets exactly the shown tools be called, each by one name", () => {
    const NAMES = ["a", "b", "c", "d", "__proto__"];
    const name = fc.constantFrom(...NAMES);
    const override = fc.record(
      { original_name: name, new_name: name, hidden: fc.boolean(), optional: fc.constant(true) },
      { requiredKeys: ["original_name", "optional"] },
    );
    const plans = fc.record({
      hide_unlisted: fc.boolean(),
      overrides: fc.uniqueArray(override, { selector: (each) => each.original_name }),
    });
    fc.assert(
      fc.property(plans, fc.uniqueArray(name), (plan, names) => {
        fc.pre(planProblems(plan, names).length === 0);
        const inputSchema = { type: "object" };
        const { tools, originalNames } = applyPlan(
          plan,
          names.map((each) => ({ name: each, inputSchema })),
        );
        const wanted = names.flatMap((each) => {
          const own = plan.overrides.find(({ original_name }) => original_name === each);
          return (own ? own.hidden : plan.hide_unlisted) ? [] : [[own?.new_name ?? each, each]];
        });
        expect([...originalNames]).toEqual(wanted);
        expect(tools).toEqual(wanted.map(([shown]) => ({ name: shown, inputSchema })));
        const callable = NAMES.map((each) => [each, viewOf(plan).originalOf(each)]);
        expect(callable.filter(([, original]) => names.includes(original)).sort()).toEqual(wanted.sort());
      }),
      { seed: 7, numRuns: 500 },
    );
  });
});
