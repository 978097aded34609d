import { onTestFinished } from "vitest";
import { chooseModels } from "../../src/eval/models/choose.js";
import type { ModelFlags } from "../../src/eval/models/flags.js";
import { testHost } from "../support/host.js";
import { type Brain, KEYS, type ProviderName, serveProvider } from "../support/providers.js";

/** A model of the real SDK, with `brain` behind it on loopback. */
export async function loopbackModel(
  brain: Brain,
  provider: ProviderName = "openai-compatible",
  flags: ModelFlags = {},
) {
  const { baseUrl, requests } = await serveProvider(brain);
  const models = chooseModels(
    { model: `${provider}:loopback`, baseUrl, ...flags },
    [],
    testHost({ env: KEYS }),
  );
  onTestFinished(models.close);
  return { model: models.main, meter: models.meter, requests };
}
