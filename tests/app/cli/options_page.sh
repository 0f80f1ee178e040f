#!/usr/bin/env bash
# options_page.sh SOURCE_DIR BUILD_DIR: checks that the manual's page of options is the one that the build generated.
diff -u "$1/docs/reference/options.md" "$2/manual/options.md" && exit
echo "docs/reference/options.md is stale. Regenerate it with: cmake --build $2 --target update_options_page"
exit 1
