#!/usr/bin/env bash
# Publishes, from GitHub Actions, each package whose version is new.
set -euo pipefail

# The registry accepts provenance only for a package that names the repository it was built in.
url="git+$GITHUB_SERVER_URL/$GITHUB_REPOSITORY.git"
for folder in packages/*; do
  npm --prefix "$folder" pkg set repository.type=git repository.url="$url" repository.directory="$folder"
done
pnpm build
pnpm changeset publish
