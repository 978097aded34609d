import { setImmediate as nextTurn } from "node:timers/promises";

/** Rows for one statement: few round trips to PostgreSQL, and far under both databases' limits on parameters. */
const BATCH_SIZE = 100;

export function* inBatches<Item>(items: Item[]): Generator<Item[]> {
  for (let start = 0; start < items.length; start += BATCH_SIZE) yield items.slice(start, start + BATCH_SIZE);
}

/**
 * Gathers the calls of one turn of the event loop into one `read`, which starts after all of them were made.
 * A `check` sends its searches side by side, so most of them share a query.
 */
export function gathered<Item, Result>(
  read: (items: Item[]) => Promise<Result>,
): (item: Item) => Promise<Result> {
  let open: { items: Item[]; result: Promise<Result> } | undefined;

  async function readNextTurn(items: Item[]): Promise<Result> {
    await nextTurn();
    if (open?.items === items) open = undefined;
    return read(items);
  }

  return (item) => {
    if (!open || open.items.length === BATCH_SIZE) {
      const items: Item[] = [];
      open = { items, result: readNextTurn(items) };
    }
    open.items.push(item);
    return open.result;
  };
}
