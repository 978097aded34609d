import { afterAll } from "vitest";
import { runCleanups } from "./cleanup.js";

afterAll(runCleanups);
