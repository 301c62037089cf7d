import path from "node:path";
import { getOwn } from "../common/json.ts";
import type { Host } from "../workspace/host.ts";
import { nodeDisk } from "./disk.ts";
import { readStdin } from "./text.ts";

/** What few runs need is loaded when it is asked for. */
export const nodeHost: Host = {
  path,
  disk: nodeDisk,
  variable: (name) => getOwn(process.env, name),
  readStdin,
  readRevision: async (argument) => (await import("./git.ts")).readRevision(argument),
  git: async () => (await import("./checkout.ts")).nodeGit,
  fetcher: async () => ({
    ...(await import("./sources/cache.ts")).sourceCache,
    download: async (url, name) => (await import("./sources/download.ts")).download(url, name),
    readRepository: async (request) => (await import("./sources/repository.ts")).readRepository(request),
  }),
  hash: (text) => process.getBuiltinModule("node:crypto").hash("sha256", text),
  async connect(kubeconfig) {
    const [{ ClusterClient }, { loadKubeconfig }] = await Promise.all([
      import("./cluster.ts"),
      import("./kubeconfig.ts"),
    ]);
    return new ClusterClient(await loadKubeconfig(nodeHost, kubeconfig));
  },
  typeCheck: async (files) => (await import("./type-check.ts")).typeCheck(files),
  sleep: async (milliseconds) => (await import("node:timers/promises")).setTimeout(milliseconds),
};
