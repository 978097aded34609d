#!/usr/bin/env bash
# Makes bubblewrap usable on a Linux runner. What it cannot fix, `vouch measure` reports with the remedy.
set -euo pipefail

as_root() {
  if [[ $EUID -eq 0 ]]; then "$@"; else sudo --non-interactive "$@"; fi
}

if ! command -v bwrap >/dev/null && command -v apt-get >/dev/null; then
  as_root apt-get update --quiet
  as_root apt-get install --quiet --yes --no-install-recommends bubblewrap
fi

bwrap=$(command -v bwrap) || exit 0
if "$bwrap" --unshare-all --ro-bind / / true 2>/dev/null; then exit 0; fi

# Ubuntu 24.04 lets a program make user namespaces only if its AppArmor profile says so. This allows
# bubblewrap alone, until the machine restarts, and leaves the restriction on for everything else.
if [[ $(cat /proc/sys/kernel/apparmor_restrict_unprivileged_userns 2>/dev/null) == 1 ]]; then
  as_root apparmor_parser --replace <<PROFILE
abi <abi/4.0>,
profile vouch-bwrap "$(readlink -f "$bwrap")" flags=(unconfined) {
  userns,
}
PROFILE
fi
