import { temporaryFolder } from "../../src/core/cleanup.js";
import { alternate, CLI, runNode, type Suite } from "../harness.js";
import { writeReferenceConfig } from "../support/reference-servers.js";

export const suite: Suite = async () => {
  const folder = temporaryFolder();
  writeReferenceConfig(folder.path);
  const [ms] = await alternate(3, () =>
    runNode([CLI, "measure", "--config", ".mcp.json"], { cwd: folder.path }),
  );
  folder.remove();
  return [
    { name: "`measure`, the four reference servers", value: ms / 1000, unit: " s", target: { atMost: 20 } },
  ];
};
