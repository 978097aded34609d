import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";

const manifestSchema = z.object({ name: z.string(), version: z.string(), license: z.string() });
const PACKAGE_FOLDER = /^.*node_modules\/(?:@[^/]+\/)?[^/]+/;

/** The licence of every package that contributed one of the bundle's input files. */
export function licenceNotice(inputFiles: string[]): string {
  const folders = new Set(inputFiles.flatMap((file) => PACKAGE_FOLDER.exec(file) ?? []));
  const sections = [...folders].map(licenceSection).sort();
  return ["vouch bundles the following packages.", ...sections].join(`\n\n${"-".repeat(78)}\n\n`);
}

function licenceSection(folder: string): string {
  const manifest = manifestSchema.parse(JSON.parse(readFileSync(join(folder, "package.json"), "utf8")));
  const texts = readdirSync(folder)
    .filter((file) => /^(licen[cs]e|notice|copying)/i.test(file))
    .map((file) => readFileSync(join(folder, file), "utf8").trim());
  return [`${manifest.name} ${manifest.version} (${manifest.license})`, ...texts].join("\n\n");
}
