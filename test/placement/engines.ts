import { spawnSync } from "node:child_process";
import { expect } from "vitest";
import { eventually } from "../support/api-server.ts";
import { readTree, tempProject } from "../support/cli.ts";
import { program } from "../support/programs.ts";
import { expr, placed, pod, policiesFor, REQUIRED, termsOf, valuesOf } from "./support.ts";

export const stream = (objects) => objects.map((object) => `---\n${JSON.stringify(object)}\n`).join("");
export const specsOf = (objects) => objects.map(({ spec }) => spec);

/** The specs once Kyverno has run the policies on some objects. It reads only these files, and is given no cluster. */
export function kyvernoSpecs(policies, objects) {
  const named = objects.map((object, index) => ({ ...object, metadata: { ...object.metadata, name: `o${index}` } }));
  const cwd = tempProject({ "policies.yaml": stream(policies), "objects.yaml": stream(named), "out/.keep": "" });
  const args = ["apply", "policies.yaml", "--resource", "objects.yaml", "--output", "out"];
  const { status, stdout, stderr } = spawnSync(program("kyverno"), args, { cwd, encoding: "utf8" });
  expect(status, stdout + stderr).toBe(0);
  expect(stdout).toMatch(/fail: 0, warn: 0, error: 0/);
  const written = readTree(`${cwd}/out`);
  return specsOf(named.map((object, index) => valuesOf(written[`o${index}-mutated.yaml`] ?? "").at(-1) ?? object));
}

const labelled = (object, id) => ({
  ...object,
  metadata: { ...object.metadata, labels: { ...object.metadata.labels, case: id } },
});

/** The specs as the server would store them. */
function admitted(server, items) {
  const args = ["create", "--dry-run=server", "--validate=false", "-o", "json", "-f", "-"];
  return specsOf(valuesOf(server.kubectl(args, JSON.stringify({ apiVersion: "v1", kind: "List", items }))));
}

/** The native policies, bound only to the pods with the label `case: <id>`. */
function scopedPolicies(server, id, policies) {
  const matchResources = { objectSelector: { matchLabels: { case: id } } };
  const renamed = policies.map((policy) => ({ ...policy, name: `${id}-${policy.name}` }));
  return policiesFor("native", { policies: renamed }, server.version).map((object) =>
    object.kind.endsWith("Binding") ? { ...object, spec: { ...object.spec, matchResources } } : object,
  );
}

/** Holds the native policies of each `{ policies, pods }` against `place`. */
export async function expectNativeAsPlace(server, name, cases) {
  const id = (index) => `${name}-${index}`;
  // The server takes policies up in the order of their creation, so the last one shows that all are in force.
  const probe = scopedPolicies(server, id("probe"), [{ name: "p", require: expr("a", "Exists") }]);
  const scoped = cases.flatMap(({ policies }, index) => scopedPolicies(server, id(index), policies));
  server.kubectl(["create", "-f", "-"], stream([...scoped, ...probe]));
  await eventually("the policies are in force", () => admitted(server, [labelled(pod(), id("probe"))])[0].affinity);

  const all = cases
    .flatMap(({ policies, pods }, index) =>
      pods.map((given) => ({ given, want: placed({ policies }, given), id: id(index) })),
    )
    // The server refuses a required affinity that is left without terms.
    .filter(({ want }) => !want.spec.affinity?.nodeAffinity?.[REQUIRED] || termsOf(want).length > 0);
  const specs = (pick) => admitted(server, all.map(pick));
  const want = specs((each) => each.want);
  expect(want).toHaveLength(all.length);
  expect(all.filter((each) => each.want !== each.given).length).toBeGreaterThan(0);
  expect(specs((each) => labelled(each.given, each.id))).toEqual(want);
  expect(specs((each) => labelled(each.want, each.id))).toEqual(want);
}
