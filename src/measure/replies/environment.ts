import type { Reason } from "../reasons.js";

const status = (codes: string): string =>
  String.raw`(?:\b(?:HTTP|status|code|error|returned|responded)\W{1,4}(?:\w+\W{1,4})?|^|\()(?:${codes})\b`;
const sign = (...patterns: string[]): RegExp => new RegExp(patterns.join("|"), "im");

/** What an error says when the fault lies outside the tool. The first match wins. */
const SIGNS: [Reason, RegExp][] = [
  [
    "network",
    sign(
      String.raw`\bE(NOTFOUND|AI_AGAIN|CONNREFUSED|CONNRESET|NETUNREACH|HOSTUNREACH|TIMEDOUT)\b`,
      "fetch failed|failed to fetch|getaddrinfo|socket hang up|net::ERR_|UND_ERR_|dial (tcp|udp)",
      "network (error|is unreachable|unreachable|request failed|failure)|no route to host|no such host",
      "name resolution|name or service not known|nodename nor servname|(not|n't|unable to|failed to) resolve (host|address)",
      "connection (refused|reset|error|failed|issue)|(not|n't|unable to|failed to|error) (connect|reach)|dns (error|lookup)",
      "(Connect|Connection|URL|Socket|Proxy|SSL)Error|(UnknownHost|Connect|Socket|HttpRequest)Exception|max retries exceeded",
      "service unavailable|bad gateway|gateway time-?out|certificate (verify|has expired)|self.signed certificate",
      status("502|503|504"),
    ),
  ],
  [
    "quota",
    sign(
      "too many requests|rate.?limit|throttl|(insufficient|out of) credits|payment required|slow down|please wait",
      String.raw`quota\W+(\w+ ){0,3}(exceeded|exhausted|reached|used)|(exceeded|over|insufficient)[\w ]{0,20}quota|\b(calls|requests) (a|per) (second|minute|hour|day)`,
      status("429|402"),
    ),
  ],
  [
    "auth",
    sign(
      "unauthori[sz]ed|unauthenticated|forbidden|not (authenticated|authori[sz]ed|logged in|signed in)|not_authed|invalid_auth",
      "authentication (failed|required|error)|(log|sign) ?in (first|required)|bad credentials",
      String.raw`(missing|invalid|expired|no|requires?|provide|set) (\w+ ){0,3}(api.?key|(access|auth|api|bearer).?token|credential)`,
      String.raw`(api.?key|token|credentials?|secret)\W{1,3}(\w+ ){0,3}(required|missing|invalid|expired|not (set|found|configured|provided|defined))`,
      status("401|403"),
    ),
  ],
  [
    "environment",
    sign(
      "cannot find (module|package)|MODULE_NOT_FOUND|ModuleNotFoundError|no module named|ImportError|ClassNotFoundException|NoClassDefFoundError",
      "locate the bindings file|native (module|binding)|ERR_DLOPEN|shared (object|librar)",
      String.raw`\bE(ROFS|ACCES|PERM|NOSPC|NOMEM|MFILE)\b|read-only file system|permission denied|operation not permitted|no space left`,
      String.raw`command not found|: not found$|\bspawn\w* \S+ ENOENT|executable (doesn't exist|file not found|not found)|(is not|isn't) installed|not found (in|on) \$?PATH`,
      "(not|n't) find (\\w+ )?(chrom|browser|firefox)|failed to launch|distribution '\\w+' is not found|missing X server|cannot open display",
      "environment variable|out of memory",
    ),
  ],
  [
    "timeout",
    sign(
      String.raw`timed.?out|time-?out (of |after )?\d|Timeout(Error|Exception)|deadline exceeded|timeout (exceeded|expired|error)`,
    ),
  ],
];

const PRECONDITION = sign(
  String.raw`\balready\b|\bfirst\W*$|\b(call|run|use|must|need to|please)\b.{1,80}\b(first|before)\b`,
  String.raw`\bnot (yet )?(been )?(initiali[sz]ed|connected|started|configured|running|enabled|open)\b`,
  String.raw`\bno (active|open|current|running) |\bno \w+( \w+)? (is |are )?(configured|selected|running|open|loaded)\b`,
  "does not support|not supported|requires task|can only be used when",
);

/** In "(reading 'timeout')" the word is a property's name, and says nothing of the cause. */
const PROPERTY_NAME = /\((reading|setting) '[^']*'\)|has no attribute '[^']*'/g;

export function environmentSign(text: string): Reason | undefined {
  const message = text.replace(PROPERTY_NAME, "");
  return SIGNS.find(([, pattern]) => pattern.test(message))?.[0];
}

/** Whether a refusal says that something else has to happen first. */
export function namesPrecondition(text: string): boolean {
  return PRECONDITION.test(text);
}

const UNEXPLAINED =
  /^\W*$|internal|unexpected|went wrong|unknown error|\bfail(ed|ure)\b|unavailable|corrupt|^\W*error\W*$/i;

export function isUnexplained(text: string): boolean {
  return UNEXPLAINED.test(text);
}
