import {
  type BoundKeyword,
  type CostedExpression,
  costOf,
  type Location,
  writtenAt,
} from "../../admission/crd/cost/estimate.ts";
import type { Declared } from "../../crd/cel-types.ts";
import { formatPath, type SchemaPath, type SchemaStep } from "../../crd/path.ts";
import type { Structural } from "../../crd/structural.ts";
import type { Kubernetes } from "../../kube/versions.ts";

/** A list, map or string whose size an estimate depends on. */
export interface Driver {
  path: string;
  steps: SchemaPath;
  node: Structural;
  keyword: BoundKeyword;
  /** Its present bound, if it has one. */
  limit: number | undefined;
  /** A resource's name, for which the server uses a schema of its own unless all the type fields are declared. */
  isImplicit: boolean;
}

function stepsTo({ above }: Location): SchemaStep[] {
  return above ? [...stepsTo(above.location), above.step] : [];
}

export function pathOf(location: Location): string {
  return formatPath(stepsTo(location));
}

function driverAt(location: Location, keyword: BoundKeyword, declared: Declared | undefined): Driver {
  const node = declared?.node ?? location.node;
  const limit = node[keyword] === undefined ? undefined : Number(node[keyword]);
  const isImplicit = keyword === "maxLength" && writtenAt(location) !== node;
  return { path: pathOf(location), steps: stepsTo(location), node, keyword, limit, isImplicit };
}

export function driversOf(expression: CostedExpression, kubernetes: Kubernetes): Driver[] {
  const byPath = new Map<string, Driver>();
  costOf(expression, kubernetes, (location, keyword, declared) => {
    const driver = driverAt(location, keyword, declared);
    // An enum already bounds a string as tightly as it can be.
    const isEnum = keyword === "maxLength" && driver.node.enum.length > 0 && driver.limit === undefined;
    if (!isEnum) byPath.set(driver.path, driver);
    return undefined;
  });
  return [...byPath.values()];
}
