import { isRecord } from "../../core/validation.js";
import type { Call } from "../agent/transcript.js";
import type { Run, RunTask, Score, Slot } from "../runs/format.js";

export type MatchMode = Run["settings"]["match"];
type MadeCall = Pick<Call, "tool" | "arguments" | "status">;
/** For each slot, whether each call could fill it. */
type Fits = boolean[][];
/** From a call's place to that of the slot it fills. */
type Pairs = Map<number, number>;

/** Fills as many slots as can be filled, each with a call of its own. */
export function scoreCalls(
  { slots, ordered }: Pick<RunTask, "slots" | "ordered">,
  calls: MadeCall[],
  mode: MatchMode,
): Score {
  const fits = slots.map((slot) => calls.map((call) => fills(call, slot)));
  const pairs = ordered ? pairInOrder(fits, calls.length) : pairInAnyOrder(fits);
  const filled = new Set(pairs.values());
  const unmet = slots.filter((_, place) => !filled.has(place));
  const surplus = calls.filter((_, place) => !pairs.has(place)).map(({ tool }) => tool);
  // A task with no slots asks for no calls. Otherwise it could never be missed.
  const allowsSurplus = mode === "tolerant" && slots.length > 0;
  return {
    matched: unmet.length === 0 && (allowsSurplus || surplus.length === 0),
    unmet,
    surplus,
    precision: calls.length === 0 ? Number(slots.length === 0) : pairs.size / calls.length,
    recall: slots.length === 0 ? 1 : pairs.size / slots.length,
  };
}

/** A call that the server refused was still the right choice. One that never reached it was no call. */
function fills(call: MadeCall, slot: Slot): boolean {
  return (
    call.status !== "malformed" &&
    slot.tools.includes(call.tool) &&
    holds(call.arguments, slot.arguments ?? {})
  );
}

/** An object may have more fields than are expected. A list must have the same items in the same order. */
function holds(actual: unknown, expected: unknown): boolean {
  if (Array.isArray(expected)) {
    return (
      Array.isArray(actual) &&
      actual.length === expected.length &&
      expected.every((item, place) => holds(actual[place], item))
    );
  }
  if (!isRecord(expected)) return actual === expected;
  return isRecord(actual) && Object.entries(expected).every(([key, value]) => holds(actual[key], value));
}

/** A maximum bipartite matching: a slot may take a call from another slot that can find a new one. */
function pairInAnyOrder(fits: Fits): Pairs {
  const pairs: Pairs = new Map();
  const findCall = (slot: number, tried: Set<number>): boolean =>
    (fits[slot] ?? []).some((isFit, call) => {
      if (!isFit || tried.has(call)) return false;
      tried.add(call);
      const holder = pairs.get(call);
      if (holder !== undefined && !findCall(holder, tried)) return false;
      pairs.set(call, slot);
      return true;
    });
  for (const slot of fits.keys()) findCall(slot, new Set());
  return pairs;
}

/** A longest common subsequence, so that one skipped step does not also cost every step after it. */
function pairInOrder(fits: Fits, callCount: number): Pairs {
  const most = fits.map(() => new Array<number>(callCount).fill(0));
  const mostFrom = (slot: number, call: number): number => most[slot]?.[call] ?? 0;
  for (const [slot, row] of [...most.entries()].reverse()) {
    for (let call = callCount - 1; call >= 0; call--) {
      row[call] = fits[slot]?.[call]
        ? 1 + mostFrom(slot + 1, call + 1)
        : Math.max(mostFrom(slot + 1, call), mostFrom(slot, call + 1));
    }
  }
  const pairs: Pairs = new Map();
  for (let slot = 0, call = 0; slot < fits.length && call < callCount; ) {
    if (fits[slot]?.[call]) pairs.set(call++, slot++);
    else if (mostFrom(slot, call + 1) >= mostFrom(slot + 1, call)) call++;
    else slot++;
  }
  return pairs;
}
