const Z_95 = 1.959964;

/** The 95% Wilson interval of a share, from 0 to 1. Unlike the usual one, it stays honest for a few trials. */
export function wilsonInterval(successes: number, trials: number): [low: number, high: number] {
  if (trials === 0) return [0, 1];
  const share = successes / trials;
  const weight = Z_95 ** 2 / trials;
  const centre = (share + weight / 2) / (1 + weight);
  const spread = (Z_95 * Math.sqrt((share * (1 - share)) / trials + weight / (4 * trials))) / (1 + weight);
  return [Math.max(0, centre - spread), Math.min(1, centre + spread)];
}

/** The smallest of the values that at least `share` of them do not exceed. */
export function percentile(values: number[], share: number): number {
  return values.toSorted((a, b) => a - b)[Math.max(0, Math.ceil(share * values.length) - 1)] ?? Number.NaN;
}

export function sum(numbers: number[]): number {
  return numbers.reduce((total, each) => total + each, 0);
}

export function sumOf<Item>(items: Item[], amountOf: (item: Item) => number): number {
  return sum(items.map(amountOf));
}
