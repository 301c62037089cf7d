// npm run record -- [--kubernetes 1.31] FILE.jsonl…: writes a real server's answers into files of questions.
import { writeFileSync } from "node:fs";
import { parseArgs } from "node:util";
import { ApiServer } from "../test/support/api-server.ts";
import { recordSuite } from "../test/support/recorder.ts";
import { readSuites } from "../test/support/suites.ts";

const { values, positionals } = parseArgs({ options: { kubernetes: { type: "string" } }, allowPositionals: true });
const server = await ApiServer.start(values.kubernetes);
try {
  for (const file of positionals) {
    const lines = [];
    for (const suite of readSuites(file)) lines.push(...(await recordSuite(server, suite)));
    writeFileSync(file, lines.map((line) => `${JSON.stringify(line)}\n`).join(""));
    console.log(`${file}: ${lines.length} answers`);
  }
} finally {
  server.stop();
}
