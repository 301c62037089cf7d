import { createCluster } from "../../generator/cluster/index.ts";
import { BINDING_TYPE, POLICY_TYPE } from "../../generator/cluster/policies/spec.ts";
import { CrdModel } from "../../generator/crd/model.ts";
import { Kubernetes } from "../../generator/kube/versions.ts";
import { RULES } from "../support/widgets.ts";
import { Mutator } from "./requests.ts";

// The same random requests go to two kinds on one server. Both start with a plain CRD and a few objects. Then one gets
// the rules in its CRD, and the other a policy.

const CANARY = "canary";

export const schemasOf = (crd) => crd.spec.versions.map(({ schema }) => schema.openAPIV3Schema);

/** A CRD in another group, with the plural that `sendRequest` expects. */
function regrouped(crd, group) {
  const { kind } = crd.spec.names;
  const plural = `${kind.toLowerCase()}s`;
  const { scope, versions } = structuredClone(crd.spec);
  return {
    ...crd,
    metadata: { name: `${plural}.${group}` },
    spec: { group, names: { kind, plural }, scope, versions },
  };
}

export function inMemory(version) {
  const cluster = createCluster({ kubernetes: version });
  return { version, send: async (request) => cluster.send(request), until: async (_what, isSo) => isSo() };
}

const textOf = ({ message }) =>
  message.replace(/^(?:Invalid value: (?:"(?:[^"\\]|\\.)*": |\S+: )?|Required value: |Forbidden: )/, "");
const isError = ({ message }) => /evaluating rule: |did not match a supported operator/.test(message);

/** How the policy's words differ from the CRD's causes. It names the first place that breaks each rule. */
function wordsDiffer(causes, warnings) {
  const said = warnings.flatMap((one) => /with binding '[^']*': (.*)/s.exec(one)?.[1] ?? []);
  if (causes.some(isError)) return false;
  const place = ({ field }) => (field === "<nil>" || !field ? "" : `${field}: `);
  const isSaid = (cause, text) =>
    cause.reason === "FieldValueDuplicate" ? text.startsWith(place(cause)) : text === place(cause) + textOf(cause);
  const outline = (cause) =>
    place(cause).replace(/\[[^\]]*\]/g, "") + (cause.reason === "FieldValueDuplicate" ? "" : textOf(cause));
  const matched = causes.filter((cause) => said.some((text) => isSaid(cause, text)));
  const isCovered = (cause) =>
    matched.some(
      (one) =>
        outline(one) === outline(cause) ||
        (one.field !== cause.field && outline(one).split(": ")[0] === outline(cause).split(": ")[0]),
    );
  return !said.every((text) => causes.some((cause) => isSaid(cause, text))) || !causes.every(isCovered);
}

class Trial {
  readonly tally = { requests: 0, refused: 0, ratcheted: 0, messages: new Set(), differences: [] };
  /** By name: the object as last accepted, and whether that was under the rules without a change excused. */
  readonly #stored = new Map();
  readonly #server;
  readonly #groups;
  readonly #made;
  readonly #dice;
  readonly #seeds;
  #count = 0;

  constructor(server, { crd, enforce, objects = [], words }, id, seed) {
    this.#server = server;
    this.#groups = ["crd", "policy"].map((side) => `${side}-${id}.example.com`);
    this.#made = enforce(regrouped(crd, this.#groups[1]));
    this.#dice = new Mutator(seed, schemasOf(this.#made.patched), words);
    this.#seeds = objects;
  }

  get #model() {
    return new CrdModel(this.#made.patched);
  }

  #sendBoth(request, version, name) {
    const { kind, isNamespaced } = this.#model;
    const metadata = { name, ...(isNamespaced && { namespace: "default" }), labels: request.labels };
    return Promise.all(
      this.#groups.map((group) => {
        const object = JSON.parse(
          JSON.stringify({ ...request.body, apiVersion: `${group}/${version.name}`, kind, metadata }),
        );
        return this.#server.send({ verb: request.verb, subresource: request.subresource, object });
      }),
    );
  }

  #changed(body, { schema }, times) {
    return Array.from({ length: times }).reduce((value) => this.#dice.changed(value, schema), body);
  }

  #newBody(version) {
    if (this.#seeds.length === 0) return this.#dice.value(version.schema);
    return this.#changed(this.#dice.oneOf(this.#seeds), version, this.#dice.oneOf([0, 0, 1, 1, 2, 3]));
  }

  async #must(request) {
    const { code, message } = await this.#server.send(request);
    if (code >= 300) throw new Error(`${request.object.kind}: ${message}`);
  }

  async storeUnderPlainCrds(count) {
    for (const group of this.#groups) await this.#must({ verb: "create", object: regrouped(this.#made.plain, group) });
    const [version] = this.#model.served;
    const isServed = async () =>
      (await this.#sendBoth({ verb: "create", body: {} }, version, "-")).every(({ code }) => code === 422);
    await this.#server.until("the CRDs are served", isServed);
    for (let tries = 0; this.#stored.size < count && tries < 20 * count; tries++) {
      const [name, body] = [`o${this.#count++}`, this.#newBody(version)];
      const [{ object }] = await this.#sendBoth({ verb: "create", body }, version, name);
      if (!object) continue;
      const status = version.hasStatus && body.status && { verb: "replace", subresource: "status", body };
      const [written] = status ? await this.#sendBoth(status, version, name) : [];
      this.#stored.set(name, { body: written?.object ?? object, isOld: true });
    }
  }

  /** Each side also gets a rule against one name, by which to tell that the server has begun to enforce. */
  async enforce() {
    const patched = regrouped(this.#made.patched, this.#groups[0]);
    for (const root of schemasOf(patched))
      root[RULES] = [...(root[RULES] ?? []), { rule: `self.metadata.name != "${CANARY}"`, message: CANARY }];
    await this.#must({ verb: "replace", object: patched });
    const [name, { spec }] = [this.#groups[1], this.#made];
    const validations = [...spec.validations, { expression: `object.metadata.name != "${CANARY}"`, message: CANARY }];
    await this.#must({
      verb: "create",
      object: { ...POLICY_TYPE, metadata: { name }, spec: { ...spec, validations } },
    });
    // A denial gives only the first message, and warnings give them all.
    for (const action of ["Deny", "Warn"]) {
      const binding = {
        metadata: { name: `${action.toLowerCase()}.${name}` },
        spec: { policyName: name, validationActions: [action] },
      };
      await this.#must({ verb: "create", object: { ...BINDING_TYPE, ...binding } });
    }
    const [{ body }] = this.#stored.values();
    await this.#server.until("the rules are enforced", async () => {
      const [byCrd, byPolicy] = await this.#sendBoth({ verb: "create", body }, this.#model.served[0], CANARY);
      if (byCrd.code < 300 || byPolicy.code < 300)
        await this.#sendBoth({ verb: "delete" }, this.#model.served[0], CANARY);
      const hasWarned = byPolicy.warnings.some((one) => one.endsWith(CANARY));
      return byCrd.causes?.some(({ message }) => message.endsWith(CANARY)) && byPolicy.code === 422 && hasWarned;
    });
  }

  #request(version, stored) {
    const dice = this.#dice;
    if (!stored) return { verb: "create", body: this.#newBody(version) };
    const body = dice.chance(0.2)
      ? this.#newBody(version)
      : this.#changed(stored.body, version, dice.oneOf([0, 1, 1, 1, 2]));
    // Under a CRD an old bad value blocks the scale, and before 1.33 the status. Under a policy it does not.
    if (version.scale && !stored.isOld && dice.chance(0.3))
      return { verb: "replace", subresource: "scale", body: { spec: { replicas: dice.oneOf([0, 1, 2, 3]) } } };
    const mayWriteStatus =
      version.hasStatus && (!stored.isOld || Kubernetes.named(this.#server.version).has("statusRatcheting"));
    const statusOdds = JSON.stringify(version.schema.properties?.status ?? {}).includes(RULES) ? 0.5 : 0.05;
    const subresource = mayWriteStatus && dice.chance(statusOdds) ? "status" : undefined;
    return { verb: "replace", body, subresource, labels: { round: `r${this.#count++}` } };
  }

  async step() {
    const version = this.#dice.oneOf(this.#model.served);
    const known =
      this.#stored.size > 0 && this.#dice.chance(0.65) ? this.#dice.oneOf([...this.#stored.keys()]) : undefined;
    const [name, stored] = [known ?? `o${this.#count++}`, this.#stored.get(known)];
    const request = this.#request(version, stored);
    const [byCrd, byPolicy] = await this.#sendBoth(request, version, name);
    const isDenied = /ValidatingAdmissionPolicy/.test(byPolicy.message ?? "");
    const { tally } = this;
    tally.requests++;
    if (isDenied) tally.refused++;
    for (const cause of isDenied ? (byCrd.causes ?? []) : [])
      tally.messages.add(cause.field?.replace(/\[[^\]]*\]/g, "") + textOf(cause));
    if (
      byCrd.code < 300 &&
      byCrd.warnings.some((one) => /: (?:Invalid value|Required value|Forbidden|Duplicate)/.test(one))
    )
      tally.ratcheted++;
    if (byCrd.code !== byPolicy.code || (isDenied && wordsDiffer(byCrd.causes, byPolicy.warnings))) {
      tally.differences.push({
        request,
        version: version.name,
        old: stored?.body,
        crd: byCrd.message,
        policy: [byPolicy.message, ...byPolicy.warnings],
      });
      this.#stored.delete(name);
    } else if (byCrd.object && request.subresource !== "scale") {
      // Another version may have other rules, which the object has not met.
      this.#stored.set(name, { body: byCrd.object, isOld: stored?.isOld || this.#model.served.length > 1 });
    }
  }

  async end() {
    const name = this.#groups[1];
    await this.#server.send({ verb: "delete", object: { ...POLICY_TYPE, metadata: { name } } });
  }
}

/**
 * `subject` has a `crd`, and `enforce`, which makes of it `{ plain, patched, spec }`. Its `objects`, if it has any, are
 * what requests start from. Each trial on a server needs an `id` of its own.
 */
export async function runTrial(server, subject, { id = "a", seed = 1, requests = 200 } = {}) {
  const trial = new Trial(server, subject, id, seed);
  await trial.storeUnderPlainCrds(Math.ceil(requests / 8));
  await trial.enforce();
  for (let count = 0; count < requests; count++) await trial.step();
  await trial.end();
  return trial.tally;
}
