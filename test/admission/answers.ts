import { readFileSync } from "node:fs";

/**
 * Questions with the answers that kube-apiserver 1.34.3 gave. A line with `crd` starts a suite; each line after it is
 * an object sent to that CRD.
 */
export function readSuites(file) {
  const text = readFileSync(new URL(`answers/${file}`, import.meta.url), "utf8");
  const suites = [];
  for (const line of text
    .trim()
    .split("\n")
    .map((json) => JSON.parse(json))) {
    if (line.crd) suites.push({ ...line, cases: [] });
    else suites.at(-1).cases.push(line);
  }
  return suites;
}
