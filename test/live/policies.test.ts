import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { createCluster } from "../../generator/index.ts";
import { crdOf, request, versionOf } from "../cluster/support.ts";
import { binding, CONFIG_MAP, configMap, namespace, policy, variables } from "../policies/support.ts";
import { ApiServer, eventually } from "../support/api-server.ts";
import { sendRequest } from "./send-history.ts";

const INTEGER = { type: "integer" };
const part = (properties) => ({ type: "object", properties });
const FIELDS = {
  spec: part({ replicas: INTEGER, mode: { type: "string", default: "auto" } }),
  status: part({ replicas: INTEGER }),
};
const scale = { specReplicasPath: ".spec.replicas", statusReplicasPath: ".status.replicas" };
const VERSIONS = ["v1", "v2"].map((name) => versionOf(name, FIELDS, { subresources: { status: {}, scale } }));
const SMALL = "object.spec.replicas < 5";
const FIRST = [namespace("shop", { tier: "gold" }), configMap({ most: "4" })];

/** Each has a group of its own, and meets the same history. `rule` goes into its resource rule, `bound` into its binding. */
const POLICIES = {
  plain: { validations: [{ expression: SMALL, messageExpression: "object.spec.mode + ' is too large'" }] },
  old: { validations: "oldObject == null || object.spec.replicas >= oldObject.spec.replicas" },
  scale: { validations: SMALL, rule: { resources: ["things/scale"] } },
  status: { validations: "object.status.replicas == object.spec.replicas", rule: { resources: ["things/status"] } },
  exact: { validations: SMALL, rule: { apiVersions: ["v2"] }, match: { matchPolicy: "Exact" } },
  equivalent: { validations: `object.apiVersion.endsWith('v2') && ${SMALL}`, rule: { apiVersions: ["v2"] } },
  removal: { validations: [{ expression: "object != null", reason: "Forbidden" }], rule: { operations: ["DELETE"] } },
  selected: { validations: SMALL, match: { objectSelector: { matchLabels: { team: "a" } } } },
  conditional: { validations: SMALL, matchConditions: [{ name: "update", expression: "oldObject != null" }] },
  failing: { validations: "oldObject.spec.replicas < 5" },
  lenient: { validations: "oldObject.spec.replicas > 5", failurePolicy: "Ignore" },
  warning: { validations: SMALL, bound: { validationActions: ["Warn"] } },
  namespaced: {
    validations: `variables.tier != 'gold' || ${SMALL}`,
    variables: variables({ tier: "namespaceObject.metadata.labels.tier" }),
  },
  parameter: {
    validations: "object.spec.replicas <= int(params.data.most)",
    paramKind: CONFIG_MAP,
    bound: { paramRef: { name: "limits", parameterNotFoundAction: "Deny" } },
  },
  last: { validations: "false" },
};

const groupOf = (name) => `${name}.example.com`;

function documentsOf(name) {
  const { validations, rule, match, bound, ...spec } = POLICIES[name];
  const all = { apiGroups: [groupOf(name)], apiVersions: ["*"], operations: ["CREATE", "UPDATE"] };
  const matchConstraints = { resourceRules: [{ ...all, resources: ["things"], ...rule }], ...match };
  return [policy(validations, { ...spec, matchConstraints }, name), binding(bound, name)];
}

function historyOf(name) {
  const write = (verb, version, { metadata = {}, ...body }, options = {}) =>
    request(verb, `${groupOf(name)}/${version}`, { metadata: { namespace: "shop", ...metadata }, ...body }, options);
  const sized = (replicas, metadata = {}) => ({ metadata, spec: { replicas } });
  return [
    write("create", "v1", sized(9, { name: "b" })),
    write("create", "v1", sized(2)),
    write("patch", "v1", sized(7, { labels: { team: "a" } })),
    write("replace", "v2", sized(8)),
    write("apply", "v2", sized(3), { manager: "other", force: true }),
    write("patch", "v1", { status: { replicas: 4 } }, { subresource: "status" }),
    write("replace", "v1", sized(6), { subresource: "scale" }),
    write("delete", "v1", {}),
  ];
}

describe.each(["1.30", "1.34"])("a %s server and the cluster in memory agree on a policy:", (kubernetes) => {
  const names = Object.keys(POLICIES);
  const cluster = createCluster({ kubernetes });
  let server: ApiServer;

  beforeAll(async () => {
    server = await ApiServer.start(kubernetes);
    const crds = names.map((name) => crdOf(groupOf(name), VERSIONS));
    const objects = [...FIRST, ...names.flatMap(documentsOf)];
    await Promise.all(crds.map((crd) => server.install(crd)));
    server.kubectl(["create", "-f", "-"], objects.map((object) => JSON.stringify(object)).join("\n"));
    for (const object of [...crds, ...objects]) expect(cluster.send({ verb: "create", object }).code).toBe(201);
    // The server takes policies up a moment later, in the order of their creation.
    const probe = () =>
      server.send("POST", `/apis/${groupOf("last")}/v1/namespaces/shop/things?dryRun=All`, historyOf("last")[0].object);
    await eventually("the last policy denies", async () => (await probe()).status === 422);
  });
  afterAll(() => server?.stop());

  test.each(names)("%s", async (name) => {
    const gistOf = ({ code, causes = [], warnings }) => ({
      code,
      warnings,
      denials: causes.map(({ message }) => message).filter((message) => message.includes("Policy")),
    });
    const theirs = [];
    for (const step of historyOf(name)) theirs.push(gistOf(await sendRequest(server, step)));
    expect(theirs.flatMap(({ warnings, denials }) => [...warnings, ...denials])).not.toEqual([]);
    expect(historyOf(name).map((step) => gistOf(cluster.send(step)))).toEqual(theirs);
  });
});
