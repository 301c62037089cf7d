import { expect, onTestFinished, test } from "vitest";
import { ApiServer } from "../support/api-server.ts";
import { recordSuite } from "../support/recorder.ts";
import { readSuites } from "../support/suites.ts";

test("the recorder gets the kept answers again, for creates and updates", async () => {
  const server = await ApiServer.start();
  onTestFinished(server.stop);
  const suite = readSuites("test/admission/answers/objects.jsonl").find(({ cases }) => cases.some(({ old }) => old));
  const [, ...recorded] = await recordSuite(server, suite);
  const answers = (lines) => lines.map(({ name, causes, unknownFields }) => ({ name, causes, unknownFields }));
  expect(recorded.some(({ causes }) => causes.length > 0)).toBe(true);
  expect(answers(recorded)).toEqual(answers(suite.cases));
});
