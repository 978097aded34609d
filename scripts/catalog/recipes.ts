import * as z from "zod";
import { readDocument } from "../../src/core/document.js";
import { packageFile } from "../../src/core/package-files.js";
import { MEBIBYTE } from "../../src/core/read-text.js";
import { SERVICE_NAMES } from "./services.js";

const names = z.array(z.string()).default([]);

const recipeSchema = z.strictObject({
  package: z.string(),
  /** `conda-forge` is for a PyPI package, and measures conda-forge's build of it. */
  from: z.enum(["npm", "conda-forge"]).default("npm"),
  versions: z.array(z.string()).min(1),
  aliases: names,
  args: names,
  env: z.record(z.string(), z.string()).default({}),
  services: z.array(z.enum(SERVICE_NAMES)).default([]),
  network: z.boolean().default(false),
  credentials: names,
  timeout: z.string().optional(),
});

export type Recipe = z.infer<typeof recipeSchema>;

export async function readRecipes(): Promise<Recipe[]> {
  const { value } = await readDocument("data/recipes.yaml", { cwd: packageFile("."), maxBytes: MEBIBYTE });
  return z.array(recipeSchema).parse(value);
}

export function identityOf(recipe: Recipe): { id: string; type: string; name: string } {
  const type = recipe.from === "npm" ? "npm" : "pypi";
  return { id: `${type}:${recipe.package}`, type, name: recipe.package };
}
