import { posix } from "node:path";
import { type Surface, textOf } from "../surface.js";
import type { GuidanceText } from "./find.js";

/** Where a server offers a file. Resources and prompts are matched by name, and are not fetched. */
export interface Serving {
  server: string;
  as: "instructions" | "resource" | "prompt";
  /** The resource's URI or the prompt's name. */
  name: string | null;
}

/** Shorter text could be in the instructions by chance. */
const MIN_TEXT_LENGTH = 40;

/** For each file that the server offers over MCP, how it does. */
export function servedFiles(files: GuidanceText[], surface: Surface): Map<GuidanceText, Serving> {
  const { key: server, handshake, resources = [], prompts = [] } = surface;
  const served = new Map<GuidanceText, Serving>();
  const promptNames = new Set(prompts.map((prompt) => textOf(prompt, "name")));
  for (const file of files) {
    const name = file.kind === "skill" ? skillName(file) : undefined;
    if (name && promptNames.has(name)) served.set(file, { server, as: "prompt", name });
  }

  const paths = files.map((file) => ({ file, steps: stepsOf(file.path) }));
  for (const uri of resources.flatMap((resource) => textOf(resource, "uri") ?? [])) {
    const file = fileAt(stepsOf(uri.replace(/^[\w+.-]+:/, "")), paths);
    if (file) served.set(file, { server, as: "resource", name: uri });
  }

  const instructions = squeezed(handshake?.instructions ?? "");
  for (const file of files) {
    const body = squeezed(file.text.replace(FRONT_MATTER, ""));
    if (body.length >= MIN_TEXT_LENGTH && instructions.includes(body))
      served.set(file, { server, as: "instructions", name: null });
  }
  return served;
}

const FRONT_MATTER = /^---\r?\n[\s\S]*?\n---/;

function skillName({ path, text }: GuidanceText): string {
  const [frontMatter = ""] = FRONT_MATTER.exec(text) ?? [];
  return /^name:[ \t]*["']?([\w.-]+)/m.exec(frontMatter)?.[1] ?? posix.basename(posix.dirname(path));
}

/** From the last step to the first, since a URI and a path agree at their ends. */
function stepsOf(path: string): string[] {
  return path
    .toLowerCase()
    .replace(/\.(mdx?|txt)$/, "")
    .split(/[:/]+/)
    .reverse();
}

/** The one file that a URI names: the longest agreement, or the whole of a path. A tie names none. */
function fileAt(uri: string[], paths: { file: GuidanceText; steps: string[] }[]): GuidanceText | undefined {
  const matches = paths.flatMap(({ file, steps }) => {
    const firstMismatch = steps.findIndex((step, index) => step !== uri[index]);
    const agreement = firstMismatch === -1 ? steps.length + 0.5 : firstMismatch;
    // Every skill's file has the same name, so its folder has to agree too.
    return agreement > (file.kind === "skill" ? 1 : 0) ? [{ file, agreement }] : [];
  });
  const [best, second] = matches.sort((a, b) => b.agreement - a.agreement);
  return best?.agreement === second?.agreement ? undefined : best?.file;
}

function squeezed(text: string): string {
  return text.replace(/\s+/g, " ").trim();
}
