#!/usr/bin/env bash
# Builds vouch in the Action's own checkout, with the job's Node.
set -euo pipefail
cd "$(dirname "$0")/.."

if ! node -e 'const [major, minor] = process.versions.node.split(".").map(Number);
  process.exit(major > 20 || (major === 20 && minor >= 20) ? 0 : 1)'; then
  echo "::error::vouch needs Node 20.20 or later. Add an actions/setup-node step before it."
  exit 3
fi

# A job that uses the Action twice builds it once.
if [[ ! -f dist/cli/main.js ]]; then
  npm ci --include=dev --ignore-scripts --no-audit --no-fund
  npm run build
fi
