export { UsageError, VouchError } from "./core/errors.js";
