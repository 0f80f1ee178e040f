#!/usr/bin/env bash
# cases.sh SUNDOG SHARED IS_SANITIZED: small files of kinds that renderers often misread, each with a check of its own.
set -euo pipefail
# shellcheck source=tests/support/shared.sh
source "$(dirname "$0")/../support/shared.sh"
require_shared "$2/cases/check-all"
"$2/cases/check-all" "$1" "$2/cases/files"
"$2/cases/check-all" "$1" "$2/cases/scans"
"$2/cases/check-all" "$1" "$2/cases/light"

# One flipped bit in this file asks for 3.5 GB. It must be refused for its damage, with no need of that much.
# AddressSanitizer cannot start under a limit on data, and has one of its own.
export ASAN_OPTIONS=${ASAN_OPTIONS:-}:max_allocation_size_mb=500
message=$( (($3)) || ulimit -d 500000 && "$1" info "$2/cases/inputs/bitflip.vdb" 2>&1) && exit 1
grep 'bitflip.vdb.*damaged' <<<"$message"
