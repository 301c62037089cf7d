import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { Kubernetes } from "../../generator/kube/versions.ts";
import { shortcutAudit } from "../admission/shortcut.ts";
import { readSuites } from "../support/suites.ts";

const FOLDER = "../shared/corpus";

test("the shortcut takes most creates that a real server took, and none that it refused", () => {
  const counts = { accepted: 0, taken: 0 };
  for (const file of readdirSync(FOLDER).filter((name) => name.endsWith(".jsonl"))) {
    for (const { crd, kubernetes, cases } of readSuites(`${FOLDER}/${file}`)) {
      const audit = shortcutAudit(crd, Kubernetes.named(kubernetes));
      for (const { name, object, old, subresource, causes, unknownFields = [] } of cases) {
        if (old || subresource) continue;
        const said = audit(object);
        if (causes.length + unknownFields.length === 0) counts.accepted++;
        if (!said) continue;
        counts.taken++;
        expect([...causes, ...unknownFields, ...said], `${file}: ${name}`).toEqual([]);
      }
    }
  }
  console.log(counts);
  expect(counts.taken).toBeGreaterThan(counts.accepted / 2);
});
