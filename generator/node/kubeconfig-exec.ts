import { spawnSync } from "node:child_process";
import { resolve } from "node:path";
import { error, InputError } from "../common/diagnostic.ts";
import { stringAt } from "../common/json.ts";
import type { Located } from "../common/located.ts";
import { describeFailure } from "./failure.ts";

export interface ExecPlugin {
  apiVersion: string;
  command: string;
  args?: string[] | null | undefined;
  env?: { name: string; value: string }[] | null | undefined;
  provideClusterInfo?: boolean | null | undefined;
}

export interface Credentials {
  token: string | undefined;
  cert: string | undefined;
  key: string | undefined;
}

const TIMEOUT_MS = 120_000;

function parseOrUndefined(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** Runs a credential plugin, such as `aws eks get-token`. Its output is a secret, so no message shows it. */
export function runExecPlugin(source: Located, plugin: ExecPlugin, folder: string, cluster: object): Credentials {
  const { apiVersion, command, args, env, provideClusterInfo } = plugin;
  const fail = (fault: string): never => {
    throw new InputError(error("kubeconfig", `the credential plugin ${command} ${fault}`, source.locate(["command"])));
  };
  const spec = { interactive: false, ...(provideClusterInfo && { cluster }) };
  const run = spawnSync(/[\\/]/.test(command) ? resolve(folder, command) : command, args ?? [], {
    encoding: "utf8",
    timeout: TIMEOUT_MS,
    stdio: ["ignore", "pipe", "inherit"],
    env: {
      ...process.env,
      ...Object.fromEntries((env ?? []).map(({ name, value }) => [name, value])),
      KUBERNETES_EXEC_INFO: JSON.stringify({ apiVersion, kind: "ExecCredential", spec }),
    },
  });
  if (run.error) fail(`could not run: ${describeFailure(run.error)}`);
  if (run.status !== 0) fail(`failed with ${run.signal ?? `exit status ${run.status}`}`);
  const output = parseOrUndefined(run.stdout);
  const [token, cert, key] = ["token", "clientCertificateData", "clientKeyData"].map((name) =>
    stringAt(output, ["status", name]),
  );
  return token || (cert && key) ? { token, cert, key } : fail("printed no ExecCredential with a token or certificate");
}
