import { execFileSync } from "node:child_process";
import { copyFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { transformSync } from "esbuild";
import { beforeAll, expect, test } from "vitest";
import { GENERATED_HEADER } from "../../generator/common/header.ts";
import { generate } from "../../generator/index.ts";
import { cliPath, readTree, tempProject } from "../support/cli.ts";
import { bundle, crdOf, ROOT, withSpec } from "./support.ts";

const rules = [{ rule: "quantity(self.size).isLessThan(quantity('1Gi'))", message: "too large" }];
const fields = { size: { type: "string", maxLength: 9, pattern: "^\\pN+[MG]i$", default: "5Mi" } };
const FILES = {
  "crd.json": JSON.stringify(crdOf("Disk", withSpec(fields, { "x-kubernetes-validations": rules }))),
  "crdsmith.yaml": "crds: crd.json\noutput: { models: { dir: models, runtime: inline } }\n",
  "use.ts": `
    import { defineDisk, resourceOfDisk, validateDisk } from "./models/example.com/v1/index.js";
    declare const console: { log(text: string): void };
    const judge = (spec: { size?: string }) => {
      const result = validateDisk(defineDisk({ metadata: { name: "a" }, spec }));
      return result.ok ? result.object.spec?.size.length : result.causes[0]?.message;
    };
    // @ts-expect-error
    defineDisk({ spec: { sise: "1Mi" } });
    console.log(JSON.stringify([resourceOfDisk.plural, judge({}), judge({ size: "2Gi" }), judge({ size: "x" })]));`,
};

const node = (cwd, ...args) => execFileSync(process.execPath, args, { cwd, encoding: "utf8" });

let models: Record<string, string>;
beforeAll(() => {
  const cwd = tempProject(FILES);
  copyFileSync(cliPath(), join(cwd, "crdsmith.mjs"));
  node(cwd, "crdsmith.mjs", "generate");
  node(cwd, "crdsmith.mjs", "generate", "--check");
  models = readTree(join(cwd, "models"));
});

test.each(["module", "commonjs"])("models from the single file compile and run as %s with no package", (type) => {
  const strictest = { strict: true, exactOptionalPropertyTypes: true, noUnusedLocals: true, declaration: true };
  const compilerOptions = {
    ...strictest,
    module: "nodenext",
    target: "es2022",
    lib: ["es2022"],
    types: [],
    skipLibCheck: true,
  };
  const cwd = tempProject({
    ...Object.fromEntries(Object.entries(models).map(([path, text]) => [`models/${path}`, text])),
    "use.ts": FILES["use.ts"],
    "package.json": JSON.stringify({ type }),
    "tsconfig.json": JSON.stringify({ compilerOptions }),
  });
  node(cwd, join(ROOT, "node_modules/typescript/bin/tsc"));
  expect(JSON.parse(node(cwd, "use.js"))).toEqual([
    "disks",
    3,
    expect.stringContaining("too large"),
    expect.stringContaining("should match"),
  ]);
});

test("the library writes the same runtime, with the header and the licence of what it bundles", async () => {
  const cwd = tempProject(FILES);
  await generate({ config: join(cwd, "crdsmith.yaml") });
  const runtime = models["runtime.ts"];
  expect(readTree(join(cwd, "models"))["runtime.ts"] === runtime).toBe(true);
  expect(runtime.split("\n", 1)).toEqual([`// ${GENERATED_HEADER}`]);
  expect(runtime.includes(readFileSync(join(ROOT, "node_modules/re2js/LICENSE"), "utf8"))).toBe(true);
});

test("TypeScript reads the bundled JavaScript as JavaScript does", () => {
  const bundled = models["runtime.ts"].slice(models["runtime.ts"].indexOf("\nconst createValidator ="));
  const [asJs, asTs] = ["js", "ts"].map((loader) => transformSync(bundled, { loader }).code);
  expect(asTs === asJs).toBe(true);
});

test("a bundle that only defines objects leaves the validator out", async () => {
  const code = await bundle(models, 'export { defineDisk } from "./example.com/v1/Disk.js";');
  expect(code.length).toBeLessThan(10_000);
});
