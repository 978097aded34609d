import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { pairedTest, signTest } from "../../src/eval/runs/paired.js";
import { scoreCalls } from "../../src/eval/scoring/match.js";

const call = (tool: string, args = {}, status = "ok") => ({ tool, arguments: args, status });

describe("slot matching", () => {
  const name = fc.constantFrom("a", "b", "c");
  const value = fc.option(fc.constantFrom(1, 2), { nil: undefined, freq: 2 });
  const slots = fc.array(
    fc
      .tuple(fc.uniqueArray(name, { minLength: 1 }), value)
      .map(([tools, n]) => ({ tools, ...(n && { arguments: { n } }) })),
    { maxLength: 5 },
  );
  const status = fc.constantFrom("ok", "ok", "error", "not-executed", "malformed");
  const calls = fc.array(
    fc.tuple(name, value, status).map(([tool, n, state]) => call(tool, { n }, state)),
    { maxLength: 6 },
  );

  /** Tries every way to give each slot a call of its own, or none. */
  function mostFilled(wanted, made, ordered: boolean, used: number[] = []): number {
    const [slot, ...rest] = wanted;
    if (!slot) return used.length;
    const choices = made.flatMap((each, place) => {
      const isFree = ordered ? used.every((other) => other < place) : !used.includes(place);
      const fits =
        each.status !== "malformed" &&
        slot.tools.includes(each.tool) &&
        (!slot.arguments || slot.arguments.n === each.arguments.n);
      return isFree && fits ? [[...used, place]] : [];
    });
    return Math.max(...[used, ...choices].map((choice) => mostFilled(rest, made, ordered, choice)));
  }

  test("agrees with brute force", () => {
    const mode = fc.constantFrom("tolerant", "exact");
    const property = fc.property(slots, calls, fc.boolean(), mode, (wanted, made, ordered, match) => {
      const score = scoreCalls({ slots: wanted, ordered }, made, match);
      const most = mostFilled(wanted, made, ordered);
      const allowsSurplus = match === "tolerant" && wanted.length > 0;
      expect(score.matched).toBe(most === wanted.length && (allowsSurplus || most === made.length));
      expect([score.unmet.length, score.surplus.length]).toEqual([wanted.length - most, made.length - most]);
      if (made.length > 0) expect(score.precision).toBe(most / made.length);
      if (wanted.length > 0) expect(score.recall).toBe(most / wanted.length);
      // The slots that it calls met can all be met at once.
      const met = wanted.filter((slot) => !score.unmet.includes(slot));
      expect(mostFilled(met, made, ordered)).toBe(most);
    });
    fc.assert(property, { seed: 1, numRuns: 2000 });
  });

  test.each([
    [{ filter: { tag: "x" } }, { filter: { tag: "x", page: 1 }, limit: 5 }, true],
    [{ ids: [1, 2] }, { ids: [1, 2] }, true],
    [{ ids: [1, 2] }, { ids: [2, 1] }, false],
    [{ ids: [1] }, { ids: [1, 2] }, false],
    [{ n: 1 }, { n: "1" }, false],
    [{ n: null }, {}, false],
  ])("expecting %j of %j: %s", (expected, actual, matched) => {
    const task = { slots: [{ tools: ["a"], arguments: expected }], ordered: false };
    expect(scoreCalls(task, [call("a", actual)], "tolerant").matched).toBe(matched);
  });
});

describe("the paired test", () => {
  test("equals the share of all coin flips that are as uneven", () => {
    for (let flips = 0; flips <= 10; flips++) {
      const heads = Array.from(
        { length: 2 ** flips },
        (_, bits) => bits.toString(2).replaceAll("0", "").length,
      );
      for (let better = 0; better <= flips; better++) {
        const asUneven = heads.filter((count) => Math.abs(2 * count - flips) >= Math.abs(2 * better - flips));
        expect(signTest(better, flips - better)).toBe(asUneven.length / 2 ** flips);
      }
    }
  });

  test("holds for counts past the range of a float", () => {
    expect(signTest(2000, 2000)).toBe(1);
    // The normal approximation, with its continuity correction, is close at this size.
    expect(signTest(2062, 1938)).toBeCloseTo(0.0518, 3);
  });

  test("needs six tasks to move, and leaves out those that were not scored", () => {
    const results = (...hits: (number | null)[]) =>
      hits.map((count, id) => ({ id: String(id), hits: count ?? 0, scored: count === null ? 0 : 2 }));
    const before = results(0, 0, 0, 0, 0, 1, 2);
    expect(pairedTest(before, results(2, 2, 2, 2, 1, 2, 2))).toMatchObject({
      conclusion: "gain",
      same: ["6"],
    });
    expect(pairedTest(results(2, 2, 2, 2, 1, 2, 2), before).conclusion).toBe("loss");
    expect(pairedTest(before, results(2, 2, 2, 2, 2, null, null))).toMatchObject({
      conclusion: "inconclusive",
      pValue: 0.0625,
      worse: [],
    });
  });
});
