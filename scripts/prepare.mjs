// npm runs this before it packs the package or installs it from git. It has not always installed the build tools by
// then: not for `npm pack` in a fresh clone, nor for a global install, which is how pre-commit installs a hook.
import { execSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { root } from "./templates.mjs";

if (!existsSync(join(root, "node_modules/esbuild"))) {
  // The settings of the npm that runs this are inherited, and its standard output may be read as a file's name.
  const settings = "--prefix=. --global=false --dry-run=false --include=dev --ignore-scripts --no-audit --no-fund";
  execSync(`npm ci ${settings}`, { cwd: root, stdio: ["ignore", process.stderr, process.stderr] });
}
await import("./build.mjs");
