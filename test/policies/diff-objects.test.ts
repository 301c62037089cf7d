import { join } from "node:path";
import { expect, test } from "vitest";
import { diff } from "../../generator/commands/diff/index.ts";
import { nodeHost } from "../../generator/node/host.ts";
import { tempProject } from "../support/cli.ts";
import { widgetCrd } from "../support/widgets.ts";
import { binding, CRD, policy, SPEC, widget, yaml } from "./support.ts";

const withFields = (fields) => widgetCrd({ v1: { ...SPEC, properties: { ...SPEC.properties, ...fields } } });
const DEFAULTED = withFields({ replicas: { type: "integer", default: 9 } });
const LIMITED = withFields({ size: { type: "integer", minimum: 2 } });
const bound = (expression) => [policy(expression), binding()];
const FEW = bound("!has(object.spec.replicas) || object.spec.replicas < 5");
const BY_USER = bound("request.userInfo.username == 'admin'");

test.each([
  ["a new default that a policy denies", FEW, [DEFAULTED], ["denied request, blocks deletion"], []],
  ["the same, with the policy mended", FEW, [DEFAULTED, ...bound("true")], [], []],
  [
    "the same, mended wrongly",
    FEW,
    [DEFAULTED, policy("1 +")],
    ["denied request, blocks deletion"],
    ["policy-invalid"],
  ],
  ["a new policy", [], [CRD, ...bound("object.spec.size > 1")], ["denied request, blocks deletion"], []],
  ["what was denied before", bound("false"), [DEFAULTED], [], []],
  ["a doubt about an object that has changed", BY_USER, [DEFAULTED], [], ["policy-undecided"]],
  ["a doubt about one that has not", BY_USER, [withFields({ more: { type: "string" } }), ...BY_USER], [], []],
  ["a doubt beside a break of the CRD", BY_USER, [LIMITED], ["greater than, ratcheted"], []],
])("%s", async (_, policies, next, want, codes) => {
  const folder = tempProject({ old: yaml(CRD, ...policies), new: yaml(...next), object: yaml(widget()) });
  const [old, now, object] = ["old", "new", "object"].map((name) => join(folder, name));
  const { objects } = await diff(nodeHost, old, now, { objects: [object] });
  const told = objects.broken.map(({ refusal, blocksDeletion, ratcheted }) =>
    [/denied request|greater than/.exec(refusal), blocksDeletion && "blocks deletion", ratcheted && "ratcheted"]
      .filter(Boolean)
      .join(", "),
  );
  expect([told, objects.diagnostics.map(({ code }) => code)]).toEqual([want, codes]);
});
