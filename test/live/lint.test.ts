import { afterAll, beforeAll, expect, test } from "vitest";
import { lintCrds } from "../../generator/commands/lint/crds.ts";
import { integer, list, map, object, rules, string, widget } from "../diff/support.ts";
import { following, PAIRWISE, patchesIn, series, widgetWith } from "../lint/support.ts";
import { ApiServer } from "../support/api-server.ts";

let server: ApiServer;
beforeAll(async () => {
  server = await ApiServer.start("1.34");
});
afterAll(() => server?.stop());

const slip = string({ maxLenght: 1 });

test.each([
  slip,
  object({ items: slip }),
  string({ anyOf: [{ maxLenght: 1 }] }),
  list(slip),
  map(slip),
  list(object({ a: slip })),
])("an unknown key in %j is an error if kubectl refuses it", (spec) => {
  const crd = widget(spec);
  const [{ severity }] = lintCrds([crd]).diagnostics;
  for (const mode of [[], ["--server-side"]]) {
    const apply = () => server.kubectl(["apply", ...mode, "--dry-run=server", "-f", "-"], JSON.stringify(crd));
    if (severity === "error") expect(apply).toThrow("maxLenght");
    else expect(apply()).toContain("dry run");
  }
});

test("the server refuses what the run-time warning says it does, and takes what its hint allows", async () => {
  const crd = widget(list(integer(), { maxItems: 600, ...rules(PAIRWISE) }));
  const [{ code, hint }] = lintCrds([crd]).diagnostics;
  expect(code).toBe("run-time-cost");
  const statusFor = async (installed, size) => {
    await server.install(installed);
    const { status } = await server.send("POST", "/apis/example.com/v1/widgets?dryRun=All", widgetWith(series(size)));
    await server.uninstall(installed);
    return status;
  };
  expect(await statusFor(crd, 600)).toBe(422);
  expect(await statusFor(following(crd, hint), patchesIn(hint)[0].set.maxItems)).toBe(201);
});
