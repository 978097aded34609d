/** Rows for one statement: few round trips to PostgreSQL, and far under both databases' limits on parameters. */
const BATCH_SIZE = 100;

export function* inBatches<Item>(items: Item[]): Generator<Item[]> {
  for (let start = 0; start < items.length; start += BATCH_SIZE) yield items.slice(start, start + BATCH_SIZE);
}
