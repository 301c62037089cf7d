import { mkdirSync, mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { bundleCli } from "../../scripts/bundle.mjs";
import { root } from "../../scripts/templates.mjs";

/** Bundles the CLI once for a run, where it can find this checkout's packages, and makes a scratch folder. */
export default async function setup({ provide }) {
  const cache = join(root, "node_modules/.cache");
  mkdirSync(cache, { recursive: true });
  const folders = [mkdtempSync(join(cache, "cli-")), realpathSync(mkdtempSync(join(tmpdir(), "crdsmith-")))];
  provide("cli", await bundleCli(folders[0]));
  provide("scratch", folders[1]);
  return () => {
    for (const folder of folders) rmSync(folder, { recursive: true, force: true });
  };
}
