#!/usr/bin/env bash
# cases.sh SUNDOG SHARED: small files of kinds that renderers often misread, each with a check of its own.
set -euo pipefail
# shellcheck source=tests/support/shared.sh
source "$(dirname "$0")/../support/shared.sh"
require_shared "$2/cases/check-all"
"$2/cases/check-all" "$1" "$2/cases/files"

# One flipped bit in this file asks for 3.5 GB. It must be refused for its damage, with no need of that much.
message=$(ulimit -d 500000 && "$1" info "$2/cases/inputs/bitflip.vdb" 2>&1) && exit 1
grep 'bitflip.vdb.*damaged' <<<"$message"
