import { expect, test } from "vitest";
import { formatDollars, PRICES, priceOf } from "../../src/core/prices.js";

test.each([
  ["anthropic:claude-haiku-4-5-20251001", "claude-haiku-4-5"],
  ["openai:gpt-5-mini-2025-08-07", "gpt-5-mini"],
  ["o3", "o3"],
])("%s has the price of %s", (model, id) => {
  expect(priceOf(model)).toBeDefined();
  expect(priceOf(model)).toBe(PRICES.get(id));
});

test.each(["gpt-5-pro", "openai-compatible:gpt-5", "claude"])("%s has no near match", (model) => {
  expect(priceOf(model)).toBeUndefined();
});

test("dollars keep the digits that count", () => {
  expect([0, 0.009026, 0.5, 1234.5].map(formatDollars)).toEqual(["$0.00", "$0.00903", "$0.500", "$1,234.50"]);
});
