# dist/embed: the host, as an embedder serves it.

# Writes a crate's JavaScript glue and optimised wasm to target/bindgen.
bind() {
  wasm-bindgen --target web --out-dir target/bindgen "target/$wasm/$profile/$1.wasm"
  [ $profile = web ] || return 0
  local passes=-Oz
  # The lean build has the tightest budget, so it gets the slow passes too.
  [ $1 != snug_worker ] || passes="--flatten --rereloop -Oz --gufa -Oz -Oz --skip-pass=merge-similar-functions"
  # Sorting by name puts similar functions side by side, which gzip rewards. The lowest kilobyte of
  # memory is the far end of the stack, which nothing reaches.
  wasm-opt $passes --low-memory-unused --one-caller-inline-max-function-size=30 --reorder-functions-by-name --strip-debug --strip-producers \
    "target/bindgen/$1_bg.wasm" -o "target/bindgen/$1_bg.wasm"
}

build_wasm() {
  local crate
  need_rust
  need_native_cc
  need_wasm_cc
  need_wasm_bindgen
  need_wasm_opt
  say "Building the host's wasm"
  cargo build --profile $profile --target $wasm -p snug-worker -p snug-full -p snug-lazy -p snug-dialects-wasm
  for crate in snug_worker snug_full snug_lazy snug_dialects_wasm; do
    when_changed target/bindgen/$crate.stamp \
      "$(cat target/$wasm/$profile/$crate.wasm Trunk.toml scripts/build/embed.sh | cksum)" bind $crate
  done
}

bundle() {
  esbuild "host-wasm/js/$1" --outfile="$stage/$2" --bundle --minify --format=esm --target=es2022 \
    --log-level=warning "${@:3}"
}

# The declarations of snug.js, with their imports rewritten for a flat folder.
declare_types() {
  local file
  rm -rf target/types
  tsc -p tsconfig.types.json
  for file in $(find target/types -name '*.d.ts'); do
    sed -E "s#(['\"])\.\.?/([a-z.-]+/)*([a-z-]+)(\.[jt]s)?(['\"])#\1./\3.js\5#g" "$file" \
      >"$stage/$(basename "$file")"
  done
  mv "$stage/index.d.ts" "$stage/snug.d.ts"
}

build_js() {
  [ -d target/bindgen ] || fail "the wasm has not been built yet. Run: ./x build embed"
  say "Building dist/embed"
  new_stage embed
  cp target/bindgen/snug_{worker,full,lazy,dialects_wasm}_bg.wasm "$stage"
  bundle page/index.ts snug.js
  # The minifier drops the comments that tell an embedder's bundler to leave an import alone.
  sed 's#await import(#&/*webpackIgnore:true*//*@vite-ignore*/#' "$stage/snug.js" >target/snug.js
  mv target/snug.js "$stage/snug.js"
  bundle page/dialog.ts dialog.js
  local linker="'$(cat target/bindgen/snug_lazy_bg.wasm host-wasm/js/lazy/* package-lock.json | cksum)'"
  bundle worker/index.ts worker.js --define:LINKER_VERSION="$linker"
  bundle worker/full.ts worker-full.js --define:LINKER_VERSION="$linker"
  bundle lazy/index.ts lazy.js
  bundle lazy/dialects.ts dialects.js
  bundle lazy/babel-worker.ts babel-worker.js
  bundle local/index.ts local-model.js
  node host-wasm/js/local/build.mjs "$stage"
  node host-wasm/js/sandbox/build.mjs "$stage"
  declare_types
  sed "s/VERSION/$release/" host-wasm/snug-host.json >"$stage/package.json"
  publish_stage dist/embed
}
