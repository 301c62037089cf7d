import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";

const CACHE = process.env.CRDSMITH_TOOLS ?? join(homedir(), ".cache/crdsmith-tools");

/** The conda-forge package of each program that is not part of Kubernetes. */
const PACKAGES = {
  actionlint: "actionlint",
  etcd: "etcd",
  helm: "kubernetes-helm",
  kustomize: "kustomize",
  kyverno: "kyverno-cli",
  yq: "go-yq",
};

export const DEFAULT_SERVER = "1.34";

function installed(spec: string, name: string): string {
  const prefix = join(CACHE, spec.replace("=", "-"));
  const path = join(prefix, "bin", name);
  if (existsSync(path)) return path;
  try {
    execFileSync("micromamba", ["create", "-y", "-q", "-p", prefix, "-c", "conda-forge", spec], { stdio: "pipe" });
  } catch (cause) {
    throw new Error(`${name} is needed, and micromamba could not install ${spec} from conda-forge`, { cause });
  }
  return path;
}

/** The path of a program, which is installed the first time. */
export const program = (name: keyof typeof PACKAGES): string => installed(PACKAGES[name], name);

/** As in envtest, `KUBEBUILDER_ASSETS` may name a folder that holds these three. It stands for the default version. */
export function serverProgram(name: "kube-apiserver" | "kubectl" | "etcd", version = DEFAULT_SERVER): string {
  const assets = process.env.KUBEBUILDER_ASSETS;
  if (assets && (version === DEFAULT_SERVER || name === "etcd")) return join(assets, name);
  if (name === "etcd") return program(name);
  return installed(`kubernetes-${name === "kubectl" ? "client" : "server"}=${version}`, name);
}
