// An application that uses the built package with its registry down. It prints what wrapping cost it.
const CALLS = 1_000_000;
const options = { report: true, server: { key: "memory" }, api: "http://127.0.0.1:2" };
const newClient = () => ({ callTool: async () => ({ content: [] }), close: async () => {} });

const startedAt = performance.now();
const { wrapClient } = await import("@vouch-tools/cli");
const wrapped = await wrapClient(newClient(), options);
const startMs = performance.now() - startedAt;

async function microsecondsPerCall(client) {
  const from = performance.now();
  for (let call = 0; call < CALLS; call++) await client.callTool({ name: "read_graph" });
  return ((performance.now() - from) * 1000) / CALLS;
}

/** The heap in MB, after a million more calls and a failed attempt to send them. */
async function heapAfterCalls() {
  await microsecondsPerCall(wrapped);
  await wrapped.close();
  globalThis.gc();
  return process.memoryUsage().heapUsed / 2 ** 20;
}

if (process.argv[2] === "start") console.log(startMs);
else {
  const before = await heapAfterCalls();
  const grownMb = (await heapAfterCalls()) - before;
  const addedUs = (await microsecondsPerCall(wrapped)) - (await microsecondsPerCall(newClient()));
  console.log(JSON.stringify({ addedUs, grownMb }));
}
