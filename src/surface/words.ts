/** The lower-case words of a name in any style: `getHTTPStatus_v2` is get, http, status and v2. */
export function nameWords(name: string): string[] {
  return name
    .replace(/(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])/g, " ")
    .toLowerCase()
    .split(/[^\p{L}\p{N}]+/u)
    .filter((word) => word !== "");
}

const VERBS = {
  create: "create add new insert make post",
  read: "read get fetch retrieve show view describe",
  list: "list",
  search: "search find query lookup",
  update: "update edit modify patch set put write replace",
  move: "move rename",
  delete: "delete remove drop destroy erase purge truncate",
};

export type Operation = keyof typeof VERBS;

const OPERATIONS = new Map(
  Object.entries(VERBS).flatMap(([operation, verbs]) =>
    verbs.split(" ").map((verb): [string, Operation] => [verb, operation as Operation]),
  ),
);

/** What a word does to a thing, if it is one of the verbs that families of tools are named with. */
export function operationOf(word: string): Operation | undefined {
  return OPERATIONS.get(word);
}
