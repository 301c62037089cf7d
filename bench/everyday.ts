import { execFileSync, spawnSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { isObject, type Json, valueAt } from "../generator/common/json.ts";
import { parseSource } from "../generator/yaml/source.ts";
import { writeNodePools } from "./inputs.ts";
import { inTurn, timeCli, timed } from "./measure.ts";
import { inScratchCopy, KARPENTER_EXAMPLE } from "./scratch.ts";

/** What the present build is compared with, as far as it is at hand. */
interface Rivals {
  /** The single file of an earlier build. */
  earlier: string | undefined;
  kubeconform: string | undefined;
}

interface Everyday {
  work: string;
  oursMs: number;
  earlierMs: number | undefined;
  kubeconformMs: number | undefined;
}

const MS_PER_ROW = 30_000;
const CRDS = "expected/crds";
const SCHEMAS = "schemas/{{.ResourceKind}}_{{.ResourceAPIVersion}}.json";

export function findKubeconform(): string | undefined {
  return spawnSync("kubeconform", ["-v"]).status === 0 ? "kubeconform" : undefined;
}

/** Refuses unknown fields, as the server does, and as the schemas that kubeconform's converter writes do. */
function closed(schema: Json): Json {
  if (!isObject(schema)) return schema;
  const parts = Object.fromEntries(Object.entries(schema).map(([key, part]) => [key, closed(part)]));
  return isObject(schema.properties) ? { additionalProperties: false, ...parts } : parts;
}

/** kubeconform reads no CRD, so it gets the schema ready made, outside its time. */
function writePoolSchema(folder: string): void {
  const file = join(folder, CRDS, "karpenter.sh_nodepools.yaml");
  const crd = parseSource(file, readFileSync(file, "utf8")).documents.find(({ value }) => value !== null)?.value;
  const schema = valueAt(crd, ["spec", "versions", 0, "schema", "openAPIV3Schema"]) ?? null;
  mkdirSync(join(folder, "schemas"));
  writeFileSync(join(folder, "schemas/nodepool_v1.json"), JSON.stringify(closed(schema)));
}

/** Each of these exits with an error unless it finds all the manifests valid. */
export function benchEveryday({ earlier, kubeconform }: Rivals): Promise<Everyday[]> {
  return inScratchCopy(KARPENTER_EXAMPLE, [], (folder) => {
    writePoolSchema(folder);
    const compare = (work: string, args: readonly string[], peer?: () => number): Everyday => {
      const timeEarlier = earlier === undefined ? undefined : () => timeCli(folder, args, earlier);
      const [oursMs, earlierMs, kubeconformMs] = inTurn([() => timeCli(folder, args), timeEarlier, peer], MS_PER_ROW);
      return { work, oursMs, earlierMs, kubeconformMs };
    };
    const validate = (work: string, count: number, perFile: number): Everyday => {
      const pools = writeNodePools(folder, count, perFile);
      const run = (program: string): Buffer =>
        execFileSync(program, ["-schema-location", SCHEMAS, pools], { cwd: folder, stdio: "pipe" });
      const peer = kubeconform === undefined ? undefined : () => timed(() => run(kubeconform));
      return compare(`\`validate\`, ${work}`, ["validate", "--crds", CRDS, pools], peer);
    };
    return [
      validate("one NodePool", 1, 1),
      validate("2,000 in one file", 2000, 2000),
      validate("20,000 in 2,000 files", 20_000, 10),
      compare(`\`generate\` on ${KARPENTER_EXAMPLE}`, ["generate"]),
    ];
  });
}
