import { type Declared, MAX_CONTENT_BYTES } from "../../../schema/cel-types.ts";
import { formatPath, type SchemaStep } from "../../../schema/path.ts";
import { fieldSchema, type Structural } from "../../../schema/structural.ts";
import {
  type BoundKeyword,
  type CostedExpression,
  costOf,
  EXPRESSION_BUDGET,
  type Location,
  SCHEMA_BUDGET,
} from "./estimate.ts";

/** A list, map or string whose size an estimate depends on. */
interface Driver {
  path: string;
  keyword: BoundKeyword;
  /** Its present bound, if it has one. */
  limit: number | undefined;
  /** A resource's name, for which the server uses a schema of its own unless all the type fields are declared. */
  isImplicit: boolean;
  expressions: Set<CostedExpression>;
}

const NOUNS = { maxItems: "list", maxProperties: "map", maxLength: "string" };
const IMPLICIT_NOTE =
  "; a bound on a resource's name counts only if its schema declares apiVersion, kind, metadata.name and metadata.generateName";
const NO_BOUND_HELPS =
  "no bound in the schema brings the cost within budget: simplify the rule, and avoid costly work on a value whose size the server cannot estimate, such as the result of string(), or a field written .namespace rather than .__namespace__";

function stepsTo({ above }: Location): SchemaStep[] {
  return above ? [...stepsTo(above.location), above.step] : [];
}

/** The node that the CRD itself has at a location. */
function writtenAt({ node, above }: Location): Structural | undefined {
  if (!above) return node;
  const parent = writtenAt(above.location);
  const { step } = above;
  return step.kind === "property" ? parent && fieldSchema(parent, step.name) : parent?.[step.kind];
}

function driverAt(location: Location, keyword: BoundKeyword, declared: Declared | undefined): Driver {
  const node = declared?.node ?? location.node;
  const limit = node[keyword] === undefined ? undefined : Number(node[keyword]);
  const isImplicit = keyword === "maxLength" && writtenAt(location) !== node;
  return { path: formatPath(stepsTo(location)), keyword, limit, isImplicit, expressions: new Set() };
}

/** Estimates some expressions again, as if certain sizes were bounded. */
class Trial {
  readonly drivers: Driver[];
  private readonly present = new Map<CostedExpression, bigint>();

  private readonly minor: number;

  constructor(expressions: readonly CostedExpression[], minor: number) {
    const byPath = new Map<string, Driver>();
    for (const expression of expressions) {
      const cost = costOf(expression, minor, (location, keyword, declared) => {
        // An enum already bounds a string as tightly as it can be.
        if (keyword === "maxLength" && declared?.node.enum.length && declared.node.maxLength === undefined)
          return undefined;
        const found = driverAt(location, keyword, declared);
        const driver = byPath.get(found.path) ?? found;
        byPath.set(driver.path, driver);
        driver.expressions.add(expression);
        return undefined;
      });
      this.present.set(expression, cost);
    }
    // The drivers of the dearest expressions go last, since a bound is dropped from the front if it is not needed.
    const weight = (driver: Driver): number =>
      [...driver.expressions].reduce((sum, one) => sum + Number(this.present.get(one)), 0);
    this.drivers = [...byPath.values()].sort((a, b) => weight(a) - weight(b));

    this.minor = minor;
  }

  fits(drivers: readonly Driver[], bound: number): boolean {
    const bounds = new Map(drivers.map(({ path, limit = bound }) => [path, BigInt(Math.min(limit, bound))]));
    const affected = new Set(drivers.flatMap((driver) => [...driver.expressions]));
    let total = 0n;
    for (const [expression, present] of this.present) {
      const cost = affected.has(expression)
        ? costOf(expression, this.minor, (at) => bounds.get(formatPath(stepsTo(at))))
        : present;
      total += cost;
      if (cost > EXPRESSION_BUDGET || total > SCHEMA_BUDGET) return false;
    }
    return true;
  }

  /** The largest bound that fits when all these drivers have it; 0 if there is none. */
  largestBound(drivers: readonly Driver[], atLeast = 1): number {
    if (drivers.length === 0 || !this.fits(drivers, atLeast)) return 0;
    let [fitting, tooLarge] = [atLeast, MAX_CONTENT_BYTES];
    while (tooLarge - fitting > 1) {
      const middle = Math.floor((fitting + tooLarge) / 2);
      if (this.fits(drivers, middle)) fitting = middle;
      else tooLarge = middle;
    }
    return fitting;
  }

  /** Of the drivers, those that need a bound, and the largest one that fits them. */
  remedy(drivers: readonly Driver[]): { needed: Driver[]; bound: number } | undefined {
    const common = this.largestBound(drivers);
    if (common === 0) return undefined;
    // Some slack, or a cheap rule's string would be needed merely to win the last few units.
    const modest = Math.ceil(common * 0.9);
    let needed = [...drivers];
    for (const driver of drivers) {
      const others = needed.filter((one) => one !== driver);
      if (this.fits(others, modest)) needed = others;
    }
    const bound = this.largestBound(needed, modest);
    return { needed: needed.filter(({ limit = Number.POSITIVE_INFINITY }) => limit > bound), bound };
  }
}

function describe({ path, keyword, limit }: Driver): string {
  return limit === undefined
    ? `the unbounded ${NOUNS[keyword]} ${path}`
    : `the ${NOUNS[keyword]} ${path} (${keyword}: ${limit})`;
}

/** Says which sizes drive the cost of some expressions, and a bound with which each of them, and their sum, fits its budget. */
export function costHint(expressions: readonly CostedExpression[], minor: number): string {
  const trial = new Trial(expressions, minor);
  // Adding a bound is the mildest change; of the bounds that exist, a count is easier to lower than a length.
  const found =
    trial.remedy(trial.drivers.filter(({ limit }) => limit === undefined)) ??
    trial.remedy(trial.drivers.filter(({ limit, keyword }) => limit === undefined || keyword !== "maxLength")) ??
    trial.remedy(trial.drivers);
  if (!found) return NO_BOUND_HELPS;
  const { needed, bound } = found;
  const settings = needed.map(({ path, keyword }) => `${keyword}: ${bound}${needed.length > 1 ? ` on ${path}` : ""}`);
  const note = needed.some(({ isImplicit }) => isImplicit) ? IMPLICIT_NOTE : "";
  return `the cost comes from ${needed.map(describe).join(" and ")}; it fits with ${settings.join(" and ")}${note}`;
}
