import { writeFileSync } from "node:fs";
import { JSON_SCHEMAS } from "./json-schemas.js";

for (const [name, text] of Object.entries(JSON_SCHEMAS)) writeFileSync(`schemas/${name}`, text);
