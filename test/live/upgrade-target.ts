import type { Target } from "../diff/trial.ts";
import { type ApiServer, CRDS, eventually } from "../support/api-server.ts";
import { sendRequest } from "./send-history.ts";

const servedBy = ({ spec }) => spec.versions.flatMap(({ name, served }) => (served ? name : []));

/** The server warns of a deprecated version from the moment that it serves the new schemas. */
async function upgrade(server: ApiServer, old, crd) {
  const versions = crd.spec.versions.map((version) => ({ ...version, deprecated: true, deprecationWarning: "new" }));
  const answer = await sendRequest(server, { verb: "replace", object: { ...crd, spec: { ...crd.spec, versions } } });
  const { group, names } = crd.spec;
  for (const name of answer.code < 300 ? new Set([old, crd].flatMap(servedBy)) : []) {
    await eventually("the upgrade is served", async () => {
      const { status, warnings } = await server.send("GET", `/apis/${group}/${name}/${names.plural}?limit=1`);
      return servedBy(crd).includes(name) ? warnings.some((text) => text.endsWith('"new"')) : status === 404;
    });
  }
  return answer;
}

/** A real server, for the life of CRDs across an upgrade. */
export function upgradeTarget(server: ApiServer): Target {
  return {
    install: (crd) => server.install(crd),
    upgrade: (crd, old) => upgrade(server, old, crd),
    uninstall: (crd) => server.send("DELETE", `${CRDS}/${crd.metadata.name}`),
    send: (request) => sendRequest(server, request),
  };
}
