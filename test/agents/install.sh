#!/usr/bin/env bash
# Installs the pinned coding agents where the tests look for them. At 700 MB, they are no dependency of the project.
set -euo pipefail

folder="${AGENTS:-$HOME/.cache/sluice-agents}"
mkdir -p "$folder"
npm install --prefix "$folder" --no-audit --no-fund --save-exact @openai/codex@0.177.3 @anthropic-ai/claude-code@2.1.358 \
  @google/gemini-cli@0.72.0 @openai/agents@0.20.0 openai@7.82.1 zod@4.6.7
