import { temporaryFolder } from "../../src/core/cleanup.js";
import { packageFile } from "../../src/core/package-files.js";
import { findDuplicates } from "../../src/surface/similarity.js";
import { alternate, CLI, type Figure, runNode, type Suite, timeRatio } from "../harness.js";
import { writeReferenceConfig } from "../support/reference-servers.js";

const BARE_CLIENT = packageFile("bench/support/bare-client.js");

export const suite: Suite = async () => {
  const folder = temporaryFolder();
  writeReferenceConfig(folder.path);
  const options = { cwd: folder.path };
  const figures: Figure[] = [];
  for (const key of ["filesystem", "everything"]) {
    const [ms, bareMs] = await alternate(
      7,
      () => runNode([CLI, "grade", "--config", ".mcp.json", "--server", key], options),
      () => runNode([BARE_CLIENT, ".mcp.json", key], options),
    );
    figures.push(timeRatio(`\`grade\` on ${key}, against a bare client`, ms, bareMs, 1.5));
  }
  folder.remove();
  return [...figures, await worstCaseDuplicates()];
};

/** Every pair is alike enough to need a close look, and none is a duplicate, so no group ever saves work. */
async function worstCaseDuplicates(): Promise<Figure> {
  const shared = Array.from({ length: 120 }, (_, index) => `word${index}`).join(" ");
  const tools = Array.from({ length: 2000 }, (_, index) => ({
    name: `get_kind${index}`,
    description: `Gets a kind${index}. ${shared}`,
  }));
  const [ms] = await alternate(3, async () => findDuplicates(tools));
  return {
    name: "Near-duplicates among 2,000 tools that share their wording",
    value: ms / 1000,
    unit: " s",
    target: { atMost: 2 },
  };
}
