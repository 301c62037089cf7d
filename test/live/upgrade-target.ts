import type { Target } from "../diff/trial.ts";
import { type ApiServer, CRDS, eventually } from "../support/api-server.ts";
import { sendRequest } from "./send-history.ts";

/** The server warns of a deprecated version from the moment that it serves the new schemas. */
async function upgrade(server: ApiServer, crd) {
  const versions = crd.spec.versions.map((version) => ({ ...version, deprecated: true, deprecationWarning: "new" }));
  const answer = await sendRequest(server, { verb: "replace", object: { ...crd, spec: { ...crd.spec, versions } } });
  const { group, names } = crd.spec;
  for (const { name } of answer.code < 300 ? versions.filter(({ served }) => served) : []) {
    const list = `/apis/${group}/${name}/${names.plural}?limit=1`;
    const isNew = async () => (await server.send("GET", list)).warnings.some((text) => text.endsWith('"new"'));
    await eventually("the upgrade is served", isNew);
  }
  return answer;
}

/** One CRD's life on a real server. */
export function upgradeTarget(server: ApiServer): Target {
  return {
    install: (crd) => server.install(crd),
    upgrade: (crd) => upgrade(server, crd),
    uninstall: (crd) => server.send("DELETE", `${CRDS}/${crd.metadata.name}`),
    send: (request) => sendRequest(server, request),
  };
}
