/** The part of an MCP client that is wrapped. The clients of both official SDKs have it. */
export interface ToolCaller {
  callTool(...args: never[]): Promise<unknown>;
  close?(): Promise<void>;
}

/** Which server the client is connected to. Give at least one of `key`, `package` and `host`. */
export interface ReportedServer {
  /** The name that a config gives it, such as `memory`. */
  key?: string;
  /** Its package's name, alone or with its type: `mcp-server-time` or `pypi:mcp-server-time`. */
  package?: string;
  /** Its hostname. Of a URL only the hostname is kept, and nothing is reported about a private one. */
  host?: string;
  version?: string;
}

export interface WrapClientOptions {
  /** Nothing happens unless this is exactly `true`. */
  report?: boolean;
  server?: ReportedServer;
  /** Log each batch to stderr, and make no request. */
  inspect?: boolean;
  /** The registry. By default `VOUCH_API`, else the default registry. */
  api?: string;
}
