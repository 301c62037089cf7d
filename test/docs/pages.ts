import { readdirSync, readFileSync } from "node:fs";

export const PAGES = ["README.md", "CONTRIBUTING.md", ...readdirSync("docs").map((name) => `docs/${name}`)];

const FENCE = /^```(\w*)\n(.*?)^```$/gms;

/** A page's fenced blocks, in order. One whose first line is a comment such as `# crds/a.yaml` is that `file`. */
export const blocksOf = (page: string) =>
  [...readFileSync(page, "utf8").matchAll(FENCE)].map(([, language, text]) => ({
    language,
    text,
    file: /^# (\S+\.yaml)\n/.exec(text)?.[1],
  }));

export const proseOf = (page: string): string => readFileSync(page, "utf8").replace(FENCE, "");
