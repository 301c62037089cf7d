import { isBuiltin } from "node:module";
import { build } from "esbuild";
import { expect, test } from "vitest";
import { dependencies } from "../package.json";

// The command bundles what it needs, so only the library's imports are for users to install.
test("the package depends on just what the library imports", async () => {
  const settings = { bundle: true, packages: "external", external: ["#*"], format: "esm", write: false } as const;
  const { metafile } = await build({ ...settings, entryPoints: ["generator/index.ts"], metafile: true });
  const paths = Object.values(metafile.outputs).flatMap(({ imports }) => imports.map(({ path }) => path));
  const packages = paths
    .filter((path) => !isBuiltin(path))
    .flatMap((path) => /^(?:@[^/]+\/)?[^#/][^/]*/.exec(path) ?? []);
  expect([...new Set(packages)].sort()).toEqual(Object.keys(dependencies));
});
