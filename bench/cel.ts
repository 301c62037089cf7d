import { readFileSync } from "node:fs";
import { Environment } from "@marcbachmann/cel-js";
import { Bench } from "tinybench";
import { parse as parseYaml } from "yaml";
import { check } from "../generator/cel/check.ts";
import { parse } from "../generator/cel/parse.ts";
import { plan } from "../generator/cel/plan.ts";
import { isObject, type Json, type JsonObject } from "../generator/common/json.ts";
import { celTypeOf, type Declared, declare } from "../generator/crd/cel-types.ts";
import { toCelValue } from "../generator/crd/cel-values.ts";
import { structuralOf } from "../generator/crd/structural.ts";

interface Work {
  name: string;
  rule: string;
  schema: Json;
  self: Json;
}

const GATEWAY_CRDS = "../shared/examples/gateway-api/crds";
/** One evaluation is too short for the clock. */
const BATCH = 200;

function labelWork(): Work {
  const keys = Array.from({ length: 24 }, (_, index) => `"karpenter.k8s.aws/instance-label-${index}"`);
  const rule = `self in [${keys.join(", ")}] || !self.find("^([^/]+)").endsWith("karpenter.k8s.aws")`;
  return { name: "a label rule", rule, schema: { type: "string" }, self: "topology.kubernetes.io/zone" };
}

function* nodesOf(value: Json): Generator<JsonObject> {
  if (isObject(value)) yield value;
  if (typeof value === "object" && value !== null) for (const part of Object.values(value)) yield* nodesOf(part);
}

/** The first rule of a Gateway API CRD whose message starts so. */
function gatewayWork(name: string, plural: string, message: string, self: Json): Work {
  const crd = parseYaml(readFileSync(`${GATEWAY_CRDS}/gateway.networking.k8s.io_${plural}.yaml`, "utf8"));
  for (const schema of nodesOf(crd)) {
    const rules = (schema["x-kubernetes-validations"] ?? []) as { rule: string; message?: string }[];
    const found = rules.find((rule) => rule.message?.startsWith(message));
    if (found) return { name, rule: found.rule, schema, self };
  }
  throw new Error(`no rule of ${plural} says "${message}"`);
}

function gatewayWorks(): Work[] {
  const listeners = ["a", "b", "c", "d"].map((name) => ({
    name,
    protocol: "HTTP",
    port: 80,
    hostname: `${name}.test`,
  }));
  const filters = [{ type: "RequestHeaderModifier" }, { type: "RequestMirror" }, { type: "URLRewrite" }];
  return [
    gatewayWork("Gateway API's unique listeners", "gateways", "Combination of port, protocol and hostname", listeners),
    gatewayWork("Gateway API's path characters", "httproutes", "must only contain valid characters", {
      type: "PathPrefix",
      value: "/shop/v2/items",
    }),
    gatewayWork("Gateway API's repeated filter", "httproutes", "RequestHeaderModifier filter cannot be", filters),
  ];
}

/** Ours wraps the JSON and counts the cost on each call. */
function ours({ rule, schema, self }: Work): () => unknown {
  const node = structuralOf(schema);
  const parsed = parse(rule);
  const checked = parsed.ok ? check(parsed, { self: celTypeOf(declare(node) as Declared) }) : parsed;
  const program = checked.ok ? plan(checked) : checked;
  if (!program.ok) throw new Error(program.message);
  return () => program.evaluate({ self: toCelValue(self, node) }).value;
}

/** The peer's `find` is a native RegExp, compiled once. */
function peer({ rule, self }: Work): () => unknown {
  const patterns = new Map<string, RegExp>();
  const find = (text: string, pattern: string): string => {
    if (!patterns.has(pattern)) patterns.set(pattern, new RegExp(pattern));
    return patterns.get(pattern)?.exec(text)?.[0] ?? "";
  };
  const program = new Environment()
    .registerVariable("self", typeof self === "string" ? "string" : "dyn")
    .registerFunction("string.find(string): string", find)
    .parse(rule);
  return () => program({ self });
}

/** The time of one evaluation of a compiled rule that holds, in the fastest batch: other load disturbs that least. */
export async function benchCel(): Promise<{ work: string; peer: string; oursMs: number; peerMs: number }[]> {
  const rows = [];
  for (const work of [labelWork(), ...gatewayWorks()]) {
    const bench = new Bench({ time: 400, warmupTime: 200, throws: true });
    for (const [name, evaluate] of Object.entries({ ours: ours(work), peer: peer(work) })) {
      bench.add(name, () => {
        for (let count = 0; count < BATCH; count++) if (evaluate() !== true) throw new Error(`${name}: ${work.name}`);
      });
    }
    const [oursMs, peerMs] = (await bench.run()).map(({ result }) =>
      "latency" in result ? result.latency.min / BATCH : Number.NaN,
    ) as [number, number];
    rows.push({ work: `One evaluation of ${work.name}`, peer: "@marcbachmann/cel-js", oursMs, peerMs });
  }
  return rows;
}
