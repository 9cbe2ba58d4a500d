#!/usr/bin/env node
// It exists before the build, so that installing the workspace can link the command.
import "../dist/cli/bin.js";
