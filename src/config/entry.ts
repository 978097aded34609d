/** One server in a client's config, in the same shape whichever client wrote it. */
export interface ServerEntry {
  key: string;
  location: Location;
  /** As written: variables are not yet expanded. */
  launch: Launch | InvalidLaunch;
  disabled: boolean;
  /** Tools that the client turns off. */
  disabledTools: string[];
  /** The only tools that the client turns on, or null for all of them. */
  enabledTools: string[] | null;
}

export interface Location {
  path: string;
  line: number;
}

export type Launch = StdioLaunch | RemoteLaunch;

export interface StdioLaunch {
  kind: "stdio";
  command: string;
  args: string[];
  env: Record<string, string>;
  cwd: string | null;
  /** A dotenv file that the client loads for it. */
  envFile?: string;
}

export interface RemoteLaunch {
  kind: "remote";
  url: string;
  headers: Record<string, string>;
  /** Null when the entry does not say. */
  transport: "http" | "sse" | null;
}

export interface InvalidLaunch {
  kind: "invalid";
  /** Names the field and the cause, never a value. */
  problem: string;
}
