#!/usr/bin/env bash
# cases.sh SUNDOG SHARED: small files of kinds that renderers often misread, each with a check of its own.
set -euo pipefail
# shellcheck source=tests/support/shared.sh
source "$(dirname "$0")/../support/shared.sh"
require_shared "$2/cases/check-all"
"$2/cases/check-all" "$1" "$2/cases/files"
