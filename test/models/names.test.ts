import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { modelNames, nestedTypeName, storedName } from "../../generator/models/names.ts";

describe("type names", () => {
  it.each([
    { given: ["spec"], want: "NodePoolSpec" },
    { given: ["status"], want: "NodePoolStatus" },
    { given: ["spec", "disruption"], want: "NodePoolDisruption" },
    { given: ["spec", "template", "spec"], want: "NodePoolTemplate_Spec" },
    { given: ["spec", "templateSpec"], want: "NodePoolTemplateSpec" },
    { given: ["status", "x"], want: "NodePoolStatus_X" },
    { given: ["spec", "statusX"], want: "NodePoolStatusX" },
    { given: ["spec", "status"], want: "NodePoolSpec_Status" },
    { given: ["spec", "spec"], want: "NodePoolSpec_Spec" },
    { given: ["data"], want: "NodePool_Data" },
    { given: ["spec", "scrape_config"], want: "NodePoolScrape_config" },
    { given: ["spec", "read-only"], want: "NodePoolRead$only" },
    { given: ["spec", "a.b"], want: "NodePoolA$46$b" },
    { given: ["spec", "1st"], want: "NodePool$1st" },
  ])("$given is $want", ({ given, want }) => {
    expect(nestedTypeName("NodePool", given)).toBe(want);
  });

  it.each([
    { given: "widget", want: "Widget" },
    { given: "my-kind", want: "MyKind" },
    { given: "EC2NodeClass", want: "EC2NodeClass" },
  ])("the kind $given is $want", ({ given, want }) => {
    expect(modelNames(given).type).toBe(want);
  });

  it.each(["Pool", "Stored", "Allowed"])("no two paths of %s share an identifier", (type) => {
    const pieces = ["spec", "status", "stored", "Stored", "allowedLabel", "a", "A", "_", "-", "$", "4", "5", "é", ""];
    const field = fc.array(fc.constantFrom(...pieces), { minLength: 1, maxLength: 3 }).map((parts) => parts.join(""));
    const tails = fc.sample(fc.array(field, { maxLength: 2 }), { seed: 1, numRuns: 10_000 });
    const owners = new Map([[modelNames(type).allowedLabel, "the labels"]]);
    const errors = [];
    for (const path of tails.flatMap((tail) => [tail, ["spec", ...tail], ["status", ...tail]])) {
      const written = nestedTypeName(type, path);
      for (const [role, name] of Object.entries({ written, stored: storedName(written) })) {
        const owner = `${role} ${JSON.stringify(path)}`;
        if ((owners.get(name) ?? owner) !== owner || !/^[A-Z][\w$]*$/.test(name)) errors.push([name, owner]);
        owners.set(name, owner);
      }
    }
    expect(errors).toEqual([]);
  });
});
