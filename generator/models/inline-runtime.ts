import body from "#inline-runtime";
import { GENERATED_HEADER } from "../common/header.ts";
import type { OutputFile } from "../common/output.ts";

/** What the models import with `runtime: inline`, relative to the models folder. The build makes its text. */
export const INLINE_RUNTIME: OutputFile = { path: "runtime.ts", text: `// ${GENERATED_HEADER}\n${body}` };
