import { readdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import type { Resource } from "@modelcontextprotocol/server";

export const METHODOLOGY_URI = "vouch://methodology/";

export interface Page {
  listing: Resource;
  markdown: string;
}

/** Every Markdown file of the folder, so that a new page is served without a change here. */
export async function readPages(folder: string): Promise<Page[]> {
  const files = (await readdir(folder)).filter((file) => file.endsWith(".md")).sort();
  return Promise.all(
    files.map(async (file): Promise<Page> => {
      const name = file.slice(0, -".md".length);
      const markdown = await readFile(join(folder, file), "utf8");
      const [, title = name, firstSentence] = /^# (.+)\s+(.+?[.:](?=\s))?/.exec(markdown) ?? [];
      const listing = {
        uri: `${METHODOLOGY_URI}${encodeURIComponent(name)}`,
        name,
        title,
        description: firstSentence,
        mimeType: "text/markdown",
        size: Buffer.byteLength(markdown),
      };
      return { listing, markdown };
    }),
  );
}
