packages:
  - packages/*
  - apps/*
verifyDepsBeforeRun: install
# These ship prebuilt binaries and work with their install scripts off.
ignoredBuiltDependencies:
  - esbuild
  - koffi
  - sharp
# The examples read this model's weights and need none of its runtime.
overrides:
  "@upscalerjs/esrgan-medium>@tensorflow/tfjs": "-"
