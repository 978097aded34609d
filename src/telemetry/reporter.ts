import type { Host } from "../core/host.js";
import type { RegistryAddress } from "../scores/registry-address.js";
import { BATCH_FORMAT, type Batch, type CallOutcome } from "./batch.js";
import type { ReportedServer } from "./options.js";
import { pseudonym, randomHex, reporterId } from "./reporter-id.js";
import { Tally } from "./tally.js";
import { weekName, weekNumber } from "./week.js";

export interface ReporterSettings {
  server: ReportedServer;
  registry: RegistryAddress;
  inspect: boolean;
}

const INTERVAL_MS = 30_000;
/** Longer than a delivery can take, so that closing several clients and then exiting waits for only one. */
const REST_AFTER_HANG_MS = 10_000;

const SLOW_FAILURE_MS = 250;

/** When each registry last took long to fail. */
const hungAt = new Map<string, number>();

/** The reporters that have counted calls since they last tried to send. */
const withNews = new Set<Reporter>();

/** Sending makes `beforeExit` fire again, and by then there is no news. */
function flushNews(): void {
  for (const reporter of withNews) void reporter.flush();
}

/** Counts the calls to one server, and sends them. It holds one tally and at most one unsent batch. */
export class Reporter {
  private readonly tally = new Tally();
  private week = 0;
  /** Sent again just as it is, so that the registry knows it if the first attempt did arrive. */
  private unsent: Batch | undefined;
  private sending: Promise<void> = Promise.resolve();
  private isQueued = false;
  private timer: NodeJS.Timeout | undefined;
  private readonly id: string;
  private readonly settings: ReporterSettings;
  private readonly host: Host;

  constructor(settings: ReporterSettings, host: Host) {
    this.settings = settings;
    this.host = host;
    this.id = reporterId(host);
  }

  count(tool: string, outcome: CallOutcome, ms: number): void {
    const week = weekNumber(this.host.now());
    // A closed week takes no more reports.
    if (week !== this.week) this.tally.take();
    this.week = week;
    this.tally.add(tool, outcome, ms);
    if (withNews.size === 0) process.on("beforeExit", flushNews);
    withNews.add(this);
    this.schedule();
  }

  /** Never rejects. */
  flush(): Promise<void> {
    withNews.delete(this);
    if (withNews.size === 0) process.off("beforeExit", flushNews);
    clearTimeout(this.timer);
    this.timer = undefined;
    // One that has not begun will take along whatever has been counted by then.
    if (this.isQueued) return this.sending;
    this.isQueued = true;
    this.sending = this.sending
      .then(() => {
        this.isQueued = false;
        return this.sendAll();
      })
      .catch(() => {})
      .then(() => {
        if (this.unsent || !this.tally.isEmpty) this.schedule();
      });
    return this.sending;
  }

  private schedule(): void {
    this.timer ??= setTimeout(() => void this.flush(), INTERVAL_MS).unref();
  }

  private async sendAll(): Promise<void> {
    if (this.unsent) await this.send(this.unsent);
    if (!this.unsent && !this.tally.isEmpty) await this.send(this.seal());
  }

  private seal(): Batch {
    const { server } = this.settings;
    const week = weekName(this.week);
    const reporter = pseudonym(this.id, week, server);
    return { format: BATCH_FORMAT, id: randomHex(32), reporter, week, server, tools: this.tally.take() };
  }

  private async send(batch: Batch): Promise<void> {
    const { registry, inspect } = this.settings;
    if (inspect) {
      // Unlike a plain write, a console survives a closed pipe.
      const { Console } = process.getBuiltinModule("node:console");
      new Console(this.host.stderr).log(JSON.stringify(batch));
      return;
    }
    this.unsent = batch;
    if (performance.now() - (hungAt.get(registry.url) ?? -Infinity) < REST_AFTER_HANG_MS) return;
    const { post } = await import("./post.js");
    const startedAt = performance.now();
    if ((await post(batch, registry, this.host)) !== "failed") this.unsent = undefined;
    else if (performance.now() - startedAt > SLOW_FAILURE_MS) hungAt.set(registry.url, performance.now());
  }
}
