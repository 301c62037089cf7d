import type { JsonObject } from "../common/json.ts";
import type { Located } from "../common/located.ts";
import type { Config } from "../config/types.ts";
import type { VersionModel } from "../crd/model.ts";
import type { Crd } from "../crd/types.ts";
import type { Fixture, Request } from "./cases/fixture.ts";
import type { OfflineCluster } from "./cases/offline.ts";
import type { DerivedRun } from "./derived.ts";
import { describePlace } from "./wording.ts";

/** A new object of one of our kinds, to ask a second opinion on. */
export interface Create {
  crd: Crd;
  version: VersionModel;
  manifest: Located<JsonObject>;
  /** How a message names it. */
  title: string;
}

const isCreate = ({ old, subresource, apply }: Request): boolean => (old ?? subresource ?? apply) === undefined;

export function fixtureCreates({ lookup }: OfflineCluster, fixtures: readonly Fixture[]): Create[] {
  return fixtures.flatMap(({ name, row, requests }) =>
    requests.filter(isCreate).flatMap(({ manifest }) => {
      const found = lookup(manifest);
      if (found.outcome !== "judge") return [];
      const inCase = `${row ? `${row.title} of ` : ""}the case ${JSON.stringify(name)}`;
      const title = name === undefined ? `this ${found.crd.spec.names.kind}` : inCase;
      return { crd: found.crd, version: found.version, manifest: manifest as Located<JsonObject>, title };
    }),
  );
}

/** The requests that are no plain create: updates, applies and the steps of histories. */
export function countOtherRequests(fixtures: readonly Fixture[]): number {
  return fixtures.flatMap(({ requests, steps = [] }) => [...requests.filter((one) => !isCreate(one)), ...steps]).length;
}

export function derivedCreates(config: Config, runs: readonly DerivedRun[]): Create[] {
  return runs.flatMap(({ site, cases }) =>
    cases.flatMap(({ key, object }) => {
      if (!object) return [];
      const manifest = { value: object, locate: () => config.locate(site.demands[0]?.entry.at) };
      const title = `the derived case ${JSON.stringify(key)} at ${describePlace(site)}`;
      return { crd: site.crd, version: site.version, manifest, title };
    }),
  );
}
