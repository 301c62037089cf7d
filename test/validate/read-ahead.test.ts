import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { validate } from "../../generator/commands/validate/index.ts";
import { nodeHost } from "../../generator/node/host.ts";
import { parseAhead } from "../../generator/yaml/parse-ahead.ts";
import { cliPath, crdsmith, tempProject } from "../support/cli.ts";
import { RULES, SPEC, widget, widgetYaml } from "../support/widgets.ts";

const CRD = widgetYaml({ v1: { ...SPEC, [RULES]: [{ rule: "!has(self.size) || self.size % 2 == 0" }] } });

/** Each gives another verdict, or needs the reader itself. */
const SPECS = [
  "size: 2",
  "size: 3",
  "size: 9007199254740993",
  "size: 1e3",
  "size: yes",
  "key: &k a\n  labels: { a: *k }",
  "<<: { size: 5 }",
  "__proto__: 1",
  'key: "a\\/b"',
  "key: é😀",
];
const PADDING = `# ${"-".repeat(2000)}\n`;

function widgets(count: number, prefix: string) {
  const documents = Array.from({ length: count }, (_, at) => widget(SPECS[at % SPECS.length], `${prefix}-${at}`));
  return documents.join(`${PADDING}---\n`);
}

/** More than is read ahead at once. */
const FILES = {
  "crd.yaml": CRD,
  "m/a.yaml": widgets(1100, "a"),
  "m/b.yaml": "replicas: 2\n",
  "m/c.yaml": `\uFEFF---\n---\n${widgets(41, "c").replaceAll("\n", "\r\n")}`,
  "m/d.json": '{"apiVersion":"example.com/v1","kind":"Widget","metadata":{"name":"d"},"spec":{"size":1}}\n'.repeat(3),
};

/** A thread that has a batch ready whenever `isReady` says so of the number of the poll. */
function fakeThread(isReady: (poll: number) => boolean) {
  const replies = [];
  const thread = {
    polls: 0,
    delivered: 0,
    send: (job) => job && replies.push(...Array.from(parseAhead(job.text), (batch) => ({ ...batch, file: job.file }))),
    poll: () => (isReady(thread.polls++) ? replies[thread.delivered++] : undefined),
  };
  return thread;
}

function outcome(folder: string, thread?: ReturnType<typeof fakeThread>) {
  const request = { crds: [join(folder, "crd.yaml")], config: join(tempProject({ "c.yaml": "{}" }), "c.yaml") };
  const host = { ...nodeHost, startParserThread: () => thread };
  return validate(host, [join(folder, "m")], request).catch((thrown) => thrown.diagnostics);
}

describe("a second thread", () => {
  test.each([
    { name: "keeps ahead", isReady: () => true, delivers: true },
    { name: "starts late", isReady: (poll) => poll > 500, delivers: true },
    { name: "lags", isReady: (poll) => poll % 37 < 2, delivers: true },
    { name: "dies", isReady: (poll) => poll < 3, delivers: true },
    { name: "never starts", isReady: () => false, delivers: false },
  ])("that $name changes nothing", async ({ isReady, delivers }) => {
    const [folder, thread] = [tempProject(FILES), fakeThread(isReady)];
    const alone = await outcome(folder);
    expect(alone.counts).toEqual({ valid: 457, invalid: 687, skipped: 1 });
    expect(await outcome(folder, thread)).toEqual(alone);
    expect(thread.delivered > 0).toBe(delivers);
  });

  test("leaves a syntax error to the reader, which tells it at its line", async () => {
    const folder = tempProject({ ...FILES, "m/c.yaml": `${widgets(40, "c")}---\n${widget("size: [")}` });
    const alone = await outcome(folder);
    expect(alone[0]).toMatchObject({ code: "yaml-syntax", file: expect.stringContaining("c.yaml") });
    expect(
      await outcome(
        folder,
        fakeThread(() => true),
      ),
    ).toEqual(alone);
  });

  test("is not started for a little text", async () => {
    const thread = fakeThread(() => true);
    const { counts } = await outcome(tempProject({ "crd.yaml": CRD, "m/a.yaml": widgets(10, "a") }), thread);
    expect([counts.valid, thread.polls]).toEqual([4, 0]);
  });

  test("is told about how much text there is, from a sample of the files", async () => {
    const text = widgets(3, "a");
    const files = Object.fromEntries(Array.from({ length: 300 }, (_, at) => [`m/${at}.yaml`, text]));
    const folder = tempProject({ "crd.yaml": CRD, ...files });
    const startParserThread = vi.fn();
    await validate({ ...nodeHost, startParserThread }, [join(folder, "m")], { crds: [join(folder, "crd.yaml")] });
    expect(startParserThread.mock.calls).toEqual([[300 * text.length]]);
  });

  test("of the command gives the report that it gives where threads are forbidden", () => {
    const cwd = tempProject(FILES);
    const args = ["validate", "--crds", "crd.yaml", "m"];
    const permission = process.allowedNodeEnvironmentFlags.has("--permission")
      ? "permission"
      : "experimental-permission";
    const forbidding = [`--${permission}`, "--allow-fs-read=*"];
    const alone = spawnSync(process.execPath, [...forbidding, cliPath(), ...args], { cwd, maxBuffer: 2 ** 28 });
    const { status, stdout } = crdsmith(args, { cwd });
    expect(stdout).toContain("457 valid, 687 invalid, 1 skipped");
    expect([status, stdout]).toEqual([alone.status, String(alone.stdout)]);
  });
});

test("a fault in the config is told before a missing manifest", () => {
  const cwd = tempProject({ "crdsmith.yaml": "crd: a\n" });
  expect(crdsmith(["validate", "none.yaml"], { cwd }).stderr).toContain('unknown key "crd"');
});

test.skipIf(process.platform === "win32")("a named pipe is read once, for both its CRD and its manifests", () => {
  const cwd = tempProject({ "all.yaml": `${CRD}---\n${widget("size: 3")}` });
  const script = 'cat all.yaml | "$0" "$1" validate /dev/stdin';
  const { status, stdout } = spawnSync("sh", ["-c", script, process.execPath, cliPath()], { cwd, encoding: "utf8" });
  expect([status, stdout]).toEqual([1, expect.stringContaining("0 valid, 1 invalid")]);
});
