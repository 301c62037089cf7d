import { runInNewContext } from "node:vm";
import { build } from "esbuild";
import { expect, test } from "vitest";
import { specWith, widgetCrd } from "./support/widgets.ts";

test("the package's root bundles for a browser, and runs without Node's globals", async () => {
  const contents = `import { checkCrd, createValidator, diffCrds, lintCrds } from "./generator/browser.ts";
    const [old, next] = JSON.parse(given);
    const object = { apiVersion: "example.com/v1", kind: "Widget", metadata: { name: "a" }, spec: { size: 2 } };
    globalThis.found = [
      checkCrd(next).causes,
      createValidator([next]).validate(object).causes.map(({ field }) => field),
      lintCrds([next]).diagnostics.map(({ code }) => code),
      diffCrds([old], [next]).changes.map(({ effect }) => effect),
    ];`;
  const { outputFiles } = await build({
    stdin: { contents, resolveDir: "." },
    bundle: true,
    platform: "browser",
    write: false,
  });
  const crds = [{ minItems: 1 }, { minItems: 1, maximum: 1 }].map((more) => widgetCrd({ v1: specWith("size", more) }));
  const browser = { given: JSON.stringify(crds), TextDecoder, TextEncoder, atob, btoa, structuredClone };
  runInNewContext(outputFiles[0].text, browser);
  expect(browser.found).toEqual([[], ["spec.size"], ["ineffective-keyword"], ["breaking"]]);
});
