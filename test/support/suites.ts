import { readFileSync } from "node:fs";

/** A file of questions to a server, one JSON value a line. One with `crd` starts a suite; those after it are its cases. */
export function readSuites(file: string | URL) {
  const suites = [];
  for (const text of readFileSync(file, "utf8").trim().split("\n")) {
    const line = JSON.parse(text);
    if (line.crd) suites.push({ ...line, cases: [] });
    else suites.at(-1).cases.push(line);
  }
  return suites;
}
