/** Suffixes that are reserved for private use, or that only a private network can resolve. */
const PRIVATE_SUFFIX =
  /\.(?:localhost|localdomain|local|internal|intranet|private|corp|home|lan|svc|consul|docker|test|home\.arpa|ts\.net)$/;
/** Public names that lead to the address that they spell, or to the loopback. */
const WILDCARD_DNS = /(?:^|\.)(?:nip\.io|sslip\.io|localtest\.me|lvh\.me)$/;
const DOCKER_HUB = /^(?:(?:index|registry-1)\.docker\.io|docker\.io|registry\.hub\.docker\.com)\//;

/** A Python project's name in PEP 503 form, without extras. */
export function pypiName(name: string): string {
  const [bare = ""] = name.split("[", 1);
  return bare
    .trim()
    .replace(/[-_.]+/g, "-")
    .toLowerCase();
}

/** An image's repository, without tag or digest, and without what Docker Hub leaves implied. */
export function ociRepository(image: string): string {
  const [named = ""] = image.split("@", 1);
  const tagStart = named.indexOf(":", named.lastIndexOf("/") + 1);
  const repository = tagStart < 0 ? named : named.slice(0, tagStart);
  return repository
    .toLowerCase()
    .replace(DOCKER_HUB, "")
    .replace(/^library\/(?=[^/]+$)/, "");
}

/** Whether a hostname, as `URL` spells it, means the same machine to everyone. */
export function isPublicHost(hostname: string): boolean {
  const host = hostname.toLowerCase().replace(/\.$/, "");
  // Only 2000::/3 is routed, and 2001:db8::/32 is kept for documentation.
  if (host.includes(":")) return /^\[?[23][\da-f]{3}:/.test(host) && !/^\[?2001:db8:/.test(host);
  const address = /^(\d+)\.(\d+)\.\d+\.\d+$/.exec(host);
  if (address) return isPublicAddress(Number(address[1]), Number(address[2]));
  return host.includes(".") && !PRIVATE_SUFFIX.test(host) && !WILDCARD_DNS.test(host);
}

function isPublicAddress(first: number, second: number): boolean {
  if (first === 100) return second < 64 || second > 127;
  if (first === 169) return second !== 254;
  if (first === 172) return second < 16 || second > 31;
  if (first === 192) return second !== 168;
  if (first === 198) return second !== 18 && second !== 19;
  return first !== 0 && first !== 10 && first !== 127 && first < 224;
}
