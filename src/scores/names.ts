import { ociRepository, pypiName } from "../identity/names.js";

/** The one spelling of a name that its ecosystem takes in several. Case matters on npm, in Go and on Smithery. */
export function canonicalName(type: string, name: string): string {
  if (type === "pypi") return pypiName(name);
  if (type === "oci") return ociRepository(name);
  return type === "nuget" || type === "git" || type === "remote" ? name.toLowerCase() : name;
}
