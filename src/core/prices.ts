/** US dollars for a million tokens. */
export interface Price {
  input: number;
  output: number;
}

/** Prices change often, so whatever shows a cost shows this date beside it. */
export const PRICES_DATE = "2026-11-05";

/**
 * The providers' list prices for a short prompt, with no caching or batch discount. A model that is not
 * here has no price, which is not a price of zero.
 */
export const PRICES: ReadonlyMap<string, Price> = new Map([
  ["claude-fable-5-1", { input: 10, output: 50 }],
  ["claude-fable-5", { input: 10, output: 50 }],
  ["claude-opus-5-5", { input: 4, output: 20 }],
  ["claude-opus-5", { input: 5, output: 25 }],
  ["claude-opus-4-8", { input: 5, output: 25 }],
  ["claude-opus-4-7", { input: 5, output: 25 }],
  ["claude-opus-4-6", { input: 5, output: 25 }],
  ["claude-opus-4-5", { input: 5, output: 25 }],
  ["claude-sonnet-5-5", { input: 2, output: 10 }],
  ["claude-sonnet-5", { input: 2, output: 10 }],
  ["claude-sonnet-4-6", { input: 3, output: 15 }],
  ["claude-sonnet-4-5", { input: 3, output: 15 }],
  ["claude-haiku-5-5", { input: 0.1, output: 0.5 }],
  ["claude-haiku-4-5", { input: 1, output: 5 }],
  ["gpt-6-astra", { input: 10, output: 50 }],
  ["gpt-6.1-sol", { input: 2, output: 10 }],
  ["gpt-6.1-terra", { input: 1, output: 5 }],
  ["gpt-6-luna", { input: 0.1, output: 0.5 }],
  ["gpt-5.6-sol", { input: 4, output: 20 }],
  ["gpt-5.5", { input: 5, output: 30 }],
  ["gpt-5", { input: 1.25, output: 10 }],
  ["gpt-5-mini", { input: 0.25, output: 2 }],
  ["gpt-5-nano", { input: 0.05, output: 0.4 }],
  ["gpt-4.1", { input: 2, output: 8 }],
  ["gpt-4o-mini", { input: 0.15, output: 0.6 }],
  ["o3", { input: 2, output: 8 }],
]);

/** Takes a model's id, with or without its provider (`anthropic:`) and the date of its snapshot. */
export function priceOf(model: string): Price | undefined {
  return PRICES.get(model.replace(/^(?:anthropic|openai):/, "").replace(/-\d{4}-?\d{2}-?\d{2}$/, ""));
}

export function dollarsFor(tokens: number, dollarsPerMillion: number): number {
  return (tokens * dollarsPerMillion) / 1_000_000;
}

/** `$1.20`, or for less than a dollar three digits that count, as in `$0.00903`. */
export function formatDollars(dollars: number): string {
  const digits =
    dollars >= 1 || dollars === 0
      ? { minimumFractionDigits: 2, maximumFractionDigits: 2 }
      : { minimumSignificantDigits: 3, maximumSignificantDigits: 3 };
  return `$${dollars.toLocaleString("en-US", digits)}`;
}
