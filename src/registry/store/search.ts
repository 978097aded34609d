import type { ServerDetail } from "../../scores/api.js";
import { SCORES_FORMAT } from "../../scores/format.js";
import { oldestFirst } from "../../scores/history.js";
import { groupServers } from "../../scores/servers.js";
import { inVersionOrder } from "../../scores/versions.js";
import type { Database } from "../db/database.js";
import { isUsableId } from "./admission.js";
import { readHistories } from "./histories.js";
import { summaryOf } from "./summary.js";
import { storedTerm } from "./terms.js";

/** The text of a scores file with every version of each server whose name, alias or id is `term`, in any case. */
export async function searchScores(database: Database, term: string): Promise<string> {
  const rows = await database.read((queries) =>
    queries
      .selectFrom("vouch_terms")
      .innerJoin("vouch_servers", "id", "server")
      .select("answer")
      .where("term", "=", storedTerm(term))
      .orderBy("server")
      .execute(),
  );
  return `{"format":${SCORES_FORMAT},"servers":[${rows.map(({ answer }) => answer).join(",")}]}`;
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
