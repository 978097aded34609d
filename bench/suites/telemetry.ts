import { temporaryFolder } from "../../src/core/cleanup.js";
import { packageFile } from "../../src/core/package-files.js";
import { percentile } from "../../src/core/statistics.js";
import { runNode, type Suite } from "../harness.js";

const APPLICATION = packageFile("bench/support/wrapped-application.mjs");

export const suite: Suite = async () => {
  const home = temporaryFolder();
  const options = { env: { HOME: home.path } };
  const starts: number[] = [];
  for (let round = 0; round < 15; round++)
    starts.push(Number(await runNode([APPLICATION, "start"], options)));
  const { addedUs, grownMb } = JSON.parse(await runNode(["--expose-gc", APPLICATION], options));
  home.remove();
  return [
    { name: "`wrapClient`, added to a call", value: addedUs, unit: " µs", target: { atMost: 5 } },
    {
      name: "`wrapClient`, to import and wrap",
      value: percentile(starts, 0.5),
      unit: " ms",
      target: { atMost: 15 },
    },
    {
      name: "`wrapClient`, heap growth over a million calls with the registry down",
      value: grownMb,
      unit: " MB",
      target: { atMost: 1 },
    },
  ];
};
