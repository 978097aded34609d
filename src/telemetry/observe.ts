import { classOfError, outcomeOfResult } from "./error-class.js";
import type { ToolCaller } from "./options.js";
import type { Reporter } from "./reporter.js";

/** Registered, so that two copies of this package in one application still count a call once. */
const WRAPPED = Symbol.for("@vouch-tools/cli wrapped client");

interface Observation {
  /** Undefined while the client's server is one that is not reported on. */
  reporter: Reporter | undefined;
  closings: number;
}

type CallArguments = [{ name?: unknown }, ...({ signal?: AbortSignal } | undefined)[]];

/** Has `reporter` count the client's calls from now on, in place of any earlier one. */
export function observe(
  client: ToolCaller & { [WRAPPED]?: Observation },
  reporter: Reporter | undefined,
): void {
  if (client[WRAPPED]) client[WRAPPED].reporter = reporter;
  else if (reporter) wrap(client, { reporter, closings: 0 });
}

function wrap(client: ToolCaller, observation: Observation): void {
  const { callTool, close } = client;
  const define = (name: string | symbol, value: unknown): boolean =>
    Reflect.defineProperty(client, name, { value, writable: true, configurable: true });
  define(WRAPPED, observation);

  define("callTool", function (this: unknown, ...args: never[]): Promise<unknown> {
    const { reporter, closings } = observation;
    const startedAt = performance.now();
    const count = (hasFailed: boolean, value: unknown): void => {
      try {
        const [{ name }, ...options] = args as unknown as CallArguments;
        // Aborting or closing is the caller's doing, not the tool's. The two SDKs take the signal in different places.
        const gaveUp =
          hasFailed && (observation.closings > closings || options.some((each) => each?.signal?.aborted));
        if (typeof name !== "string" || gaveUp) return;
        reporter?.count(
          name,
          hasFailed ? classOfError(value) : outcomeOfResult(value),
          performance.now() - startedAt,
        );
      } catch {
        // Whatever goes wrong with counting, the application gets its own result.
      }
    };
    return Promise.resolve(callTool.apply(this, args)).then(
      (result) => {
        count(false, result);
        return result;
      },
      (error) => {
        count(true, error);
        throw error;
      },
    );
  });

  if (typeof close !== "function") return;
  define("close", function (this: unknown, ...args: []): Promise<void> {
    observation.closings++;
    return Promise.resolve(close.apply(this, args)).finally(() => observation.reporter?.flush());
  });
}
