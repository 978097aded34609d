// Loads the CLI's chunks, with the code that V8 compiled for them during the build where that fits this Node.
// Node's own loaders and compiling would otherwise take most of the time of a `vouch check`.
const { existsSync, readFileSync } = require("node:fs");
const { join } = require("node:path");
const { pathToFileURL } = require("node:url");
const { Script } = require("node:vm");

const FOLDER = join(__dirname, "../dist/cli");
const FOLDER_URL = `${pathToFileURL(FOLDER)}/`;
const CACHE_SUFFIX = `.${process.version}-${process.platform}-${process.arch}.cache`;

/** Every chunk loaded so far, by name. */
const chunks = new Map();

function load(name) {
  if (!name.startsWith("./")) return require(name);
  if (chunks.has(name)) return chunks.get(name).module.exports;
  const filename = join(FOLDER, name);
  const cacheFile = filename + CACHE_SUFFIX;
  const script = new Script(`(function(module,require,__url){${readFileSync(filename, "utf8")}\n})`, {
    // The saved code keeps this name, so a whole path would ship the builder's folder in the package.
    filename: join("vouch/dist/cli", name),
    cachedData: existsSync(cacheFile) ? readFileSync(cacheFile) : undefined,
  });
  const module = { exports: {} };
  chunks.set(name, { module, script, cacheFile });
  script.runInThisContext()(module, load, FOLDER_URL);
  return module.exports;
}

module.exports = { chunks, load };
