import { quoteKey } from "../core/document/tree.js";
import type { DocumentPath } from "../core/document.js";
import { isRecord } from "../core/validation.js";
import { SECTIONS } from "./clients.js";
import { looksLikeServer } from "./fields.js";
import { touchesSection, valuesAt, type WrittenServer } from "./sections.js";

export interface NearMiss {
  path: DocumentPath;
  message: string;
}

const SECTION_NAMES = ["mcpServers", "context_servers", "servers"];

/** Places where the author meant to list servers, but where no client would find them. */
export function nearMisses(root: Record<string, unknown>, servers: WrittenServer[]): NearMiss[] {
  const serverKeys = new Set(servers.filter(({ path }) => path.length === 1).map(({ key }) => key));
  const misspelt = Object.entries(root).flatMap(([key, value]): NearMiss[] => {
    if (touchesSection([key]) || serverKeys.has(key)) return [];
    const meant = SECTION_NAMES.find((name) => isNear(key, name));
    const isLikely = holdsServers(value) || (meant === "mcpServers" && typeof value === "object");
    if (!meant || !isLikely) return [];
    return [{ path: [key], message: `${quoteKey(key)} is not read. Did you mean "${meant}"?` }];
  });
  return [...misspelt, ...misshapen(root), ...strays(root), ...(servers.length === 0 ? misplaced(root) : [])];
}

function misshapen(root: Record<string, unknown>): NearMiss[] {
  return SECTIONS.filter((section) => !section.mixed && section.path.join() !== "servers")
    .flatMap((section) => valuesAt(root, section.path))
    .filter(({ value }) => typeof value !== "object")
    .map(({ path, value }) => ({
      path,
      message: `${quoteKey(String(path.at(-1)))} is a ${typeof value}, not an object of servers.`,
    }));
}

/** A brace in the wrong place leaves a server beside `mcpServers`. */
function strays(root: Record<string, unknown>): NearMiss[] {
  if (!isRecord(root.mcpServers)) return [];
  return Object.entries(root)
    .filter(([key, value]) => !touchesSection([key]) && looksLikeServer(value))
    .filter(([, value]) => isRecord(value) && ("args" in value || "type" in value))
    .map(([key]) => ({
      path: [key],
      message: `${quoteKey(key)} is not read, as it is outside "mcpServers".`,
    }));
}

function misplaced(root: Record<string, unknown>): NearMiss[] {
  return valuesAt(root, ["*", "mcpServers"])
    .filter(({ value }) => holdsServers(value))
    .map(({ path }) => ({
      path,
      message: `"mcpServers" is not read inside ${quoteKey(String(path[0]))}. Move it to the top level.`,
    }));
}

function holdsServers(value: unknown): boolean {
  return (isRecord(value) || Array.isArray(value)) && Object.values(value).some(looksLikeServer);
}

/** Equal but for case and punctuation, and for one slip: a letter added, dropped, changed or swapped. */
function isNear(key: string, name: string): boolean {
  const [a = "", b = ""] = [key, name].map((text) => text.toLowerCase().replace(/[^a-z]/g, ""));
  let same = 0;
  while (same < a.length && a[same] === b[same]) same++;
  const restsMatch = (skipA: number, skipB: number): boolean =>
    a.slice(same + skipA) === b.slice(same + skipB);
  const isSwap = a[same] === b[same + 1] && a[same + 1] === b[same] && restsMatch(2, 2);
  return restsMatch(1, 0) || restsMatch(0, 1) || restsMatch(1, 1) || isSwap;
}
