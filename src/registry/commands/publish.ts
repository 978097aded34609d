import { VouchError } from "../../core/errors.js";
import type { Host } from "../../core/host.js";
import { readTextStream } from "../../core/read-text.js";
import { jsonDocument } from "../../output/json.js";
import { count } from "../../output/text.js";
import { type PublishReply, publishReplySchema } from "../../scores/api.js";
import { MEASUREMENTS_PATH } from "../../scores/api-paths.js";
import { MAX_SCORES_FILE_BYTES, readScoresFile } from "../../scores/file.js";
import { parseScores, type ScoresFile } from "../../scores/format.js";
import { checkAdmissible } from "../store/admission.js";
import { askRegistry, namedRegistry, type RemoteFlags } from "./remote.js";

export interface PublishFlags extends RemoteFlags {
  json?: boolean;
}

export async function publishCommand(path: string, flags: PublishFlags, host: Host): Promise<void> {
  const registry = namedRegistry(flags, host);
  const { format, servers } = path === "-" ? await readStdin(host) : await readScoresFile(path, host.cwd);
  checkAdmissible(servers, host.now());
  if (registry.token === null) {
    throw new VouchError(
      "unauthorized",
      "Publishing needs a token in VOUCH_TOKEN. The registry's operator makes one with: vouch registry token create",
    );
  }
  const reply = publishReplySchema.safeParse(
    await askRegistry(registry, flags, host, (client) => client.post(MEASUREMENTS_PATH, { format, servers })),
  );
  if (!reply.success) {
    throw new VouchError(
      "invalid-reply",
      `${registry.url} did not confirm the publish as a vouch registry does.`,
    );
  }
  host.stdout.write(flags.json ? jsonDocument(reply.data) : `${describe(reply.data, registry.url)}\n`);
}

function describe({ added, unchanged }: PublishReply, url: string): string {
  if (added + unchanged === 0) return "Nothing to publish: the file holds no measurements.";
  if (added === 0) return `Nothing new: ${url} already has the ${count(unchanged, "measurement")}.`;
  return `Published ${count(added, "measurement")} to ${url}${unchanged > 0 ? ` (it already had ${unchanged} more)` : ""}.`;
}

async function readStdin({ stdin }: Host): Promise<ScoresFile> {
  const text = await readTextStream(stdin, "stdin", MAX_SCORES_FILE_BYTES);
  try {
    return parseScores(JSON.parse(text), "stdin");
  } catch (error) {
    if (error instanceof VouchError) throw error;
    const cause = text.trim() === "" ? "it is empty" : "it is not valid JSON";
    throw new VouchError("invalid-scores", `stdin is not a scores file: ${cause}.`);
  }
}
