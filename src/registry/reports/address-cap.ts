/** Past this many pairs of address and pseudonym in a week, the oldest addresses are forgotten early. */
const MAX_PAIRS = 500_000;

/** Whether an address may report under a pseudonym this week. */
export type AddressCap = (address: string, reporter: string, week: string) => boolean;

/** It is held in this process's memory alone, and forgotten when the week ends. 0 is no cap. */
export function createAddressCap(perAddress: number): AddressCap {
  if (perAddress === 0) return () => true;
  let current = { week: "", pairs: 0, byAddress: new Map<string, Set<string>>() };

  return (address, reporter, week) => {
    if (week !== current.week) current = { week, pairs: 0, byAddress: new Map() };
    const reporters = current.byAddress.get(address) ?? new Set();
    if (reporters.has(reporter)) return true;
    if (reporters.size >= perAddress) return false;
    for (const [oldest, forgotten] of current.byAddress) {
      if (current.pairs < MAX_PAIRS || oldest === address) break;
      current.byAddress.delete(oldest);
      current.pairs -= forgotten.size;
    }
    current.byAddress.set(address, reporters.add(reporter));
    current.pairs++;
    return true;
  };
}
