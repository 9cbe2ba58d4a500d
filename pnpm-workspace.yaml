packages:
  - packages/*
  - apps/*
verifyDepsBeforeRun: install
# These ship prebuilt binaries and work with their install scripts off.
ignoredBuiltDependencies:
  - esbuild
  - koffi
  - sharp
