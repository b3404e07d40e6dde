#!/usr/bin/env bash
# ./x test [--full]
. "$(dirname "$0")/common.sh"

case "$*" in
  "") full= ;;
  --full) full=1 ;;
  *) fail "./x test takes only --full, not \"$*\"" ;;
esac

# Everything that may ask a question comes before the long steps.
need_rust
need_rust_linters
need_native_cc
need_wasm_cc
need_node
need_browser
need_sqlite3
if [ "$(uname)" = Linux ]; then
  need_namespace_tools
  need_certutil
fi
if [ -n "$full" ]; then
  export SNUG_FULL=1
  need_llama_server
  need_python
  need_model
  if [ "$(uname)" = Linux ]; then
    need_httpbin
    need_aiohue
    need_gitea
    need_load_tools
    need_other_browsers
  fi
fi

say "Checking lock files, licences, formatting and JavaScript"
scripts/check-locks.sh
node scripts/check-licenses.mjs
node scripts/check-cited-tests.mjs
cargo fmt --all --check
whatsapp_cargo fmt --check
oxlint --deny-warnings

# The type check reads wasm-bindgen's output and the relay holds the hub, so the build goes first.
if [ -n "$full" ]; then build wasm js hub relay; else build wasm js hub test_relay; fi

say "Checking types"
tsc -p tsconfig.json
tsc -p tsconfig.worker.json
tsc -p tsconfig.scripts.json
tsc -p www/starters/tsconfig.json

# With the profiles and the sets of crates that were just built, macros and C code are not compiled again.
say "Running clippy"
cargo clippy --workspace --all-targets -- -D warnings
cargo clippy --profile web --target $wasm -p snug-browser -p snug-worker -p snug-full -p snug-lazy -p snug-dialects-wasm -- -D warnings
cargo clippy --profile web --target $wasm -p snug-hub -- -D warnings

say "Running the Rust tests"
cargo test --workspace --config "target.'cfg(unix)'.runner = ['$PWD/scripts/capped.sh']" \
  -- --skip published_schemas ${full:+--include-ignored}
if [ -n "${SNUG_SPEC_SCHEMAS:-}" ]; then
  cargo test --workspace --test differential -- --ignored published_schemas
else
  say "SNUG_SPEC_SCHEMAS is not set, so the comparison with the published schemas is skipped"
fi

[ -z "$full" ] || scripts/fuzz.sh 10

if [ -n "$full" ]; then
  say "Checking the WhatsApp helper"
  check_whatsapp
fi

say "Running the browser tests"
playwright test --config e2e/playwright.config.js --project=chromium
if [ "$(uname)" = Linux ]; then
  e2e/relay/in-namespace.sh playwright test --config e2e/playwright.config.js --project=namespace
else
  say "The relay's network tests need a Linux network namespace, and are skipped"
fi
say "All passed"
