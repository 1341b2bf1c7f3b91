#!/usr/bin/env bash
# Installs the pinned coding agents and MCP's conformance suite where the tests look for them.
# At 700 MB, they are no dependency of the project.
set -euo pipefail

folder="${AGENTS:-$HOME/.cache/sluice-agents}"
mkdir -p "$folder"
npm install --prefix "$folder" --no-audit --no-fund --save-exact @openai/codex@0.177.3 @anthropic-ai/claude-code@2.1.358 \
  @google/gemini-cli@0.72.0 @openai/agents@0.20.0 openai@7.82.1 zod@4.6.7

# MCP's conformance suite needs Node 22, which is newer than the oldest that the gateway supports.
command -v micromamba >/dev/null || {
  echo "MCP's conformance suite needs micromamba on the PATH, to install Node 22." >&2
  exit 1
}
[ -x "$folder/conformance/node/bin/node" ] ||
  micromamba create --yes --quiet --prefix "$folder/conformance/node" --override-channels --channel conda-forge nodejs=22
npm install --prefix "$folder/conformance" --no-audit --no-fund --save-exact @modelcontextprotocol/conformance@0.2.0-alpha.12
