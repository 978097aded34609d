const cleanups: (() => unknown)[] = [];

/** Test files share their modules, so an `afterAll` in a helper would run only after the first of them. */
export function afterThisFile(cleanup: () => unknown) {
  cleanups.push(cleanup);
}

export async function runCleanups() {
  for (const cleanup of cleanups.splice(0).reverse()) await cleanup();
}

/** Makes the value on first use, and again for each later test file. */
export function oncePerFile<Value>(make: () => Value, release?: (value: Awaited<Value>) => unknown) {
  let made: { value: Value } | undefined;
  return () => {
    if (!made) {
      const value = make();
      made = { value };
      afterThisFile(async () => {
        made = undefined;
        await release?.(await value);
      });
    }
    return made.value;
  };
}
