import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { parseManifests } from "../../generator/browser.ts";

const cases = readFileSync("../shared/recorded/yaml.jsonl", "utf8")
  .trim()
  .split("\n")
  .map((line) => JSON.parse(line));

test("each case of the YAML test suite is read, or refused, as by kubectl", () => {
  const read = ({ text }) => {
    const { objects, diagnostics } = parseManifests(text);
    return { text, spec: diagnostics.length > 0 ? "refused" : objects[0].spec };
  };
  expect(cases.length).toBeGreaterThan(200);
  expect(cases.map(read)).toEqual(cases.map(({ text, spec, error }) => ({ text, spec: error ? "refused" : spec })));
});
