#!/usr/bin/env bash
# exports.sh LIBRARY: programs that were linked against 0.1.0 still load, and no name can clash with a program's own.
# The list has all that 0.1.0 exported but the constructor of Tracer::Data, a type that its header does not define.
set -euo pipefail
export LC_ALL=C
status=0
complain() { [[ -z $2 ]] || { echo "$1:" && c++filt <<<"$2" && status=1; }; }

exported=$(nm -D --defined-only -j "$1" | sort)
complain 'No longer exported' "$(comm -23 "$(dirname "$0")/exports-0.1.0.txt" <(echo "$exported"))"
# Members of the namespace, and their type information and virtual tables.
complain 'Outside namespace sundog' "$(grep -Ev '^_Z(T[ISV])?NK?[RO]?6sundog' <<<"$exported")"
soname=$(objdump -p "$1" | awk '$1 == "SONAME" {print $2}')
[[ $soname == libsundog.so.0.1 ]] || complain 'The soname has changed' "${soname:-none}"
exit $status
