import { inlineRuntimeText } from "../../scripts/inline-runtime.mjs";

// Stands for `#inline-runtime`, so that tests use the source as it is now, not the last build.
export default await inlineRuntimeText();
