import { isObject, jsonEquals } from "../../generator/common/json.ts";
import { compareVersions } from "../../generator/kube/version-order.ts";
import { changesBetween } from "./support.ts";
import { randomUpgrade } from "./upgrades.ts";

/** A real server, or the cluster in memory. Each gives `{ code, object, message }`. */
export interface Target {
  install(crd);
  upgrade(crd, old);
  uninstall?(crd);
  send(request);
}

const works = ({ code }) => code < 300;
const dataOf = ({ object: { apiVersion: _version, metadata, details: _details, ...data } }) => ({
  ...data,
  labels: metadata.labels ?? {},
});
const rootsOf = (crd) => crd.spec.versions.map(({ schema }) => schema.openAPIV3Schema);

function nodesAt(nodes, key) {
  return nodes.map(
    (node) =>
      (typeof key === "number" ? node?.items : (node?.properties?.[key] ?? node?.additionalProperties)) ??
      (node?.["x-kubernetes-preserve-unknown-fields"] ? { "x-kubernetes-preserve-unknown-fields": true } : undefined),
  );
}

/** All that was there still is. What is new is a null, a default, or something for which an old version had no room. */
function isSameData(before, after, old, next, isInDefault = false) {
  const mayBeDefault = isInDefault || next.some((node) => node?.default !== undefined);
  if (before === undefined) return after === null || mayBeDefault || old.includes(undefined);
  const isList = Array.isArray(before) && Array.isArray(after) && before.length === after.length;
  if (!isList && !(isObject(before) && isObject(after))) return jsonEquals(before, after);
  const keys = isList ? [...before.keys()] : Object.keys({ ...before, ...after });
  return keys.every((key) => isSameData(before[key], after[key], nodesAt(old, key), nodesAt(next, key), mayBeDefault));
}

/** A request as it goes to the object of this name, under a CRD. */
function addressed({ isChosen, ...request }, name, { spec }) {
  const [chosen] = spec.versions.flatMap(({ name, served }) => (served ? name : [])).sort(compareVersions);
  const { apiVersion, metadata } = request.object;
  const object = { ...request.object, metadata: { ...metadata, name } };
  return { ...request, object: { ...object, apiVersion: isChosen ? `${spec.group}/${chosen}` : apiVersion } };
}

/**
 * Sends all of a history to one object under the old CRD, and what works of its first part to another. Gives a
 * function that sends the rest after the upgrade, and tells of the first request that then fares otherwise.
 */
async function begin(target: Target, { old, next }, history, name) {
  const kept = [];
  for (const step of history) {
    const answer = step !== "upgrade" && (await target.send(addressed(step, `${name}-control`, old)));
    if (!answer || works(answer)) kept.push({ step, answer });
  }
  const middle = kept.findIndex(({ step }) => step === "upgrade");
  for (const { step } of kept.slice(0, middle)) await target.send(addressed(step, name, old));
  const rest = kept.slice(middle + 1);
  const finish = async () => {
    for (const [index, { step, answer }] of rest.entries()) {
      const now = await target.send(addressed(step, name, next));
      if (works(now) && isSameData(dataOf(answer), dataOf(now), rootsOf(old), rootsOf(next))) continue;
      const steps = kept.slice(0, middle + index + 2).map((one) => one.step);
      return { steps, before: dataOf(answer), after: works(now) ? dataOf(now) : now.message };
    }
  };
  return { works: kept.length === history.length, requests: rest.length, finish };
}

/** Replays each history that `diff` gives. If it finds nothing but compatible changes, tries the others too. */
async function tryChanges(target: Target, crds, changes, others, count) {
  const shown = changes.filter(({ history }) => history?.length > 1);
  const isRefused = changes.some(({ history }) => history?.length === 1);
  const isCompatible = changes.every(({ effect }) => effect === "compatible");
  await target.install(crds.old);
  const [replays, probes] = await Promise.all([
    Promise.all(shown.map(({ history }, index) => begin(target, crds, history, `shown-${index}`))),
    Promise.all((isCompatible ? others() : []).map((history, index) => begin(target, crds, history, `other-${index}`))),
  ]);
  const upgraded = await target.upgrade(crds.next, crds.old);
  if (works(upgraded) === isRefused) return [{ upgrade: upgraded.message ?? "accepted" }];
  if (isRefused) count("refused upgrades");
  const wrong = [];
  for (const [index, { works, finish }] of isRefused ? [] : replays.entries()) {
    count("histories replayed");
    if (!works || !(await finish())) wrong.push({ doesNotHold: shown[index], works });
  }
  for (const { requests, finish } of probes) {
    count("requests after a compatible upgrade", requests);
    const broken = await finish();
    if (broken) wrong.push(broken);
  }
  return wrong;
}

/** Tries the upgrades of some seeds, a few at once. Gives the counts, and a line for each verdict that is wrong. */
export async function tryUpgrades(targetFor: () => Target, { first, seeds, histories, atOnce = 1 }) {
  const [counts, wrong] = [{}, []];
  const count = (key, more = 1) => Object.assign(counts, { [key]: (counts[key] ?? 0) + more });
  const queue = Array.from({ length: seeds }, (_, index) => first + index).values();
  const work = async () => {
    for (const seed of queue) {
      const upgrade = randomUpgrade(seed);
      const changes = changesBetween([upgrade.old], [upgrade.next]);
      count(["breaking", "unknown"].find((grave) => changes.some(({ effect }) => effect === grave)) ?? "compatible");
      const target = targetFor();
      const [found] = await tryChanges(target, upgrade, changes, () => upgrade.histories(histories), count);
      await target.uninstall?.(upgrade.old);
      const told = changes.map(({ effect, version, path, message }) => `${effect} ${version} ${path}: ${message}`);
      if (found) wrong.push(JSON.stringify({ seed, told, ...found }));
    }
  };
  await Promise.all(Array.from({ length: atOnce }, work));
  return { counts, wrong };
}
