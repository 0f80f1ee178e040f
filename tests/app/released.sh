#!/usr/bin/env bash
# released.sh SUNDOG SHARED: what earlier releases wrote still opens, and their flags and JSON keys are still there.
set -euo pipefail
# shellcheck source=tests/support/shared.sh
source "$(dirname "$0")/../support/shared.sh"
require_shared "$2/released/check"
python3 "$2/released/check" "$1"
