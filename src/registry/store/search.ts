import type { ServerDetail } from "../../scores/api.js";
import { SCORES_FORMAT } from "../../scores/format.js";
import { oldestFirst } from "../../scores/history.js";
import { groupServers } from "../../scores/servers.js";
import { inVersionOrder } from "../../scores/versions.js";
import type { Database } from "../db/database.js";
import { isUsableId } from "./admission.js";
import { gathered } from "./batches.js";
import { readHistories } from "./histories.js";
import { summaryOf } from "./summary.js";
import { storedTerm } from "./terms.js";

/** The text of a scores file with every version of each server whose name, alias or id is `q`, in any case. */
export type SearchScores = (q: string) => Promise<string>;

export function createSearch(database: Database): SearchScores {
  const rowsFor = gathered((terms: string[]) =>
    database.read((queries) =>
      queries
        .selectFrom("vouch_terms")
        .innerJoin("vouch_servers", "id", "server")
        .select(["term", "answer"])
        .where("term", "in", terms)
        .orderBy("term")
        .orderBy("server")
        .execute(),
    ),
  );
  return async (q) => {
    const term = storedTerm(q);
    const answers = (await rowsFor(term)).filter((row) => row.term === term).map((row) => row.answer);
    return `{"format":${SCORES_FORMAT},"servers":[${answers.join(",")}]}`;
  };
}

export async function findServer(database: Database, id: string): Promise<ServerDetail | undefined> {
  if (!isUsableId(id)) return undefined;
  const records = await database.read((queries) => readHistories(queries, [id]));
  const [server] = groupServers(records);
  if (!server) return undefined;
  return {
    ...summaryOf(server),
    versions: inVersionOrder(server.measurements),
    history: records.sort(oldestFirst).reverse(),
  };
}
