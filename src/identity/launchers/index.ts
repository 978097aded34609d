import type { Launcher } from "../launcher.js";
import { compose, docker } from "./docker.js";
import { node, scriptRunner } from "./node.js";
import { npm, npx } from "./npm.js";
import { uv, uvx } from "./uv.js";

export const LAUNCHERS: Launcher[] = [npx, npm, node, scriptRunner, uvx, uv, docker, compose];
