# shellcheck shell=bash
# require_shared FILE: skips the test if this file of the shared folder is absent, or fails under SUNDOG_REQUIRE_SHARED.
require_shared() {
  [[ -e $1 ]] && return
  echo "$1 is missing"
  [[ -v SUNDOG_REQUIRE_SHARED ]] || exit 77
  exit 1
}
