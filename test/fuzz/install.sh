#!/usr/bin/env bash
# Installs the pinned Jazzer.js where `npm run fuzz` looks for it, outside the project. It needs Debian's or Ubuntu's packages.
# Version 4 ships no source and needs glibc 2.38, which Debian 12 lacks. So this builds version 2 on the system's libFuzzer.
set -euo pipefail

folder="${FUZZER:-$HOME/.cache/sluice-fuzzer}"
mkdir -p "$folder"
npm install --prefix "$folder" --no-audit --no-fund --ignore-scripts --save-exact @jazzer.js/core@2.1.0
cd "$folder/node_modules/@jazzer.js/fuzzer"
if [ -e build/jazzerjs.node ]; then exit; fi

libfuzzer() { compgen -G "/usr/lib/llvm-*/lib/clang/*/lib/linux/libclang_rt.fuzzer_no_main-$(uname -m).a" | sort -V | tail -1; }
if ! hash g++ 2>/dev/null || ! libfuzzer >/dev/null; then
  if [ "$(id -u)" = 0 ]; then as_root=(); else as_root=(sudo); fi
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends g++ libclang-rt-dev
fi

# Jazzer.js expects its own fork of libFuzzer. These stand in for a header, a function and a name that only that has.
mkdir -p build/fuzzer
cat >build/fuzzer/FuzzerDefs.h <<'END'
#pragma once
#include <cstddef>
#include <cstdint>
namespace fuzzer { using UserCallback = int (*)(const uint8_t *, size_t); int FuzzerDriver(int *, char ***, UserCallback); }
END
cat >build/compare.cpp <<'END'
#include <cstdint>
extern "C" void __sanitizer_cov_trace_const_cmp8(uint64_t, uint64_t);
extern "C" void __sanitizer_cov_trace_const_cmp8_with_pc(uintptr_t, uint64_t a, uint64_t b) { __sanitizer_cov_trace_const_cmp8(a, b); }
END
g++ -std=c++17 -O1 -shared -fPIC -DNAPI_VERSION=4 -D__jazzer_set_death_callback=__sanitizer_set_death_callback \
  -o build/jazzerjs.node -I build -I "$folder/node_modules/node-addon-api" \
  -I "$(node -p 'path.resolve(process.execPath, "../../include/node")')" ./*.cpp shared/*.cpp build/compare.cpp \
  -Wl,--whole-archive "$(libfuzzer)" -Wl,--no-whole-archive
