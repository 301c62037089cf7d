import { readSuites } from "../support/suites.ts";

/** Questions with the answers that kube-apiserver 1.34.3 gave. */
export function readAnswers(file) {
  return readSuites(new URL(`answers/${file}`, import.meta.url));
}
