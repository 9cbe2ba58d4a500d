// Native code is refused in a browser, and TurboFan's hints are never asked for there.
export {
  refuse as emitNativeModule,
  refuse as planHints,
  refuse as probeCpu,
} from "../native/browser.js";
