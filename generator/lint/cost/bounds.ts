import { type Bounds, costOf, EXPRESSION_BUDGET, SCHEMA_BUDGET } from "../../admission/crd/cost/estimate.ts";
import { OBJECT_BUDGET } from "../../admission/rules/run.ts";
import { CALL_LIMIT } from "../../cel/plan.ts";
import { MAX_CONTENT_BYTES } from "../../crd/cel-types.ts";
import type { Kubernetes } from "../../kube/versions.ts";
import { type Driver, driversOf, pathOf } from "./drivers.ts";
import { costOnce, type SiteExpression } from "./expressions.ts";
import { findOverrun } from "./overrun.ts";

export interface Bound extends Driver {
  bound: number;
}

/**
 * The parts of the run-time limits that the estimates may take, tried in turn. An estimate can fall short: it prices a
 * comparison of numbers, and a map's keys, at nothing.
 */
const SHARES = [2 / 3, 1 / 3, 1 / 6, 1 / 12, 1 / 24, 1 / 48];

/** A label's value or a DNS label still fits. */
const SHORTEST_LENGTH = 63;
const LOWER_BOUNDS = { maxItems: "minItems", maxProperties: "minProperties", maxLength: "minLength" } as const;

function boundFor({ node, keyword, limit = Number.POSITIVE_INFINITY }: Driver, size: number): number {
  const least = Math.max(Number(node[LOWER_BOUNDS[keyword]] ?? 0), keyword === "maxLength" ? SHORTEST_LENGTH : 0);
  return Math.min(limit, Math.max(size, least));
}

/** Down to two significant digits. */
function rounded(size: number): number {
  return size - (size % 10 ** Math.max(0, String(size).length - 2));
}

/** Estimates some expressions again, as if certain sizes were bounded. */
class Trial {
  readonly drivers: Driver[];
  /** How much of the run-time limits may be used; none to heed the budgets for installing alone. */
  share: number | undefined;
  readonly #present = new Map<SiteExpression, bigint>();
  readonly #readers = new Map<string, SiteExpression[]>();
  readonly #mustRun: ReadonlySet<SiteExpression>;
  readonly #kubernetes: Kubernetes;

  constructor(expressions: readonly SiteExpression[], mustRun: readonly SiteExpression[], kubernetes: Kubernetes) {
    const byPath = new Map<string, Driver>();
    for (const expression of expressions) {
      this.#present.set(expression, costOf(expression, kubernetes));
      for (const driver of driversOf(expression, kubernetes)) {
        byPath.set(driver.path, driver);
        this.#readers.set(driver.path, [...(this.#readers.get(driver.path) ?? []), expression]);
      }
    }
    // The drivers of the dearest expressions go last, since a bound is dropped from the front if it is not needed.
    const weight = (driver: Driver): number =>
      [...this.affectedBy([driver])].reduce((sum, one) => sum + Number(this.#present.get(one)), 0);
    this.drivers = [...byPath.values()].sort((a, b) => weight(a) - weight(b));
    this.#mustRun = new Set(mustRun);
    this.#kubernetes = kubernetes;
  }

  affectedBy(drivers: readonly Driver[]): Set<SiteExpression> {
    return new Set(drivers.flatMap(({ path }) => this.#readers.get(path) ?? []));
  }

  /** Adding a bound is the mildest change; of the bounds that exist, a count is easier to lower than a length. */
  mildestBounds(): Bound[] | undefined {
    const { drivers } = this;
    return (
      this.#bounds(drivers.filter(({ limit }) => limit === undefined)) ??
      this.#bounds(drivers.filter(({ limit, keyword }) => limit === undefined || keyword !== "maxLength")) ??
      this.#bounds(drivers)
    );
  }

  #fits(drivers: readonly Driver[], size: number): boolean {
    const sizes = new Map(drivers.map((driver) => [driver.path, BigInt(boundFor(driver, size))]));
    const bounds: Bounds = (at) => sizes.get(pathOf(at));
    const affected = this.affectedBy(drivers);
    let [total, running] = [0n, 0n];
    for (const [expression, present] of this.#present) {
      const cost = affected.has(expression) ? costOf(expression, this.#kubernetes, bounds) : present;
      total += cost;
      if (cost > EXPRESSION_BUDGET || total > SCHEMA_BUDGET) return false;
      if (this.share === undefined || !(this.#mustRun.size > 0 ? this.#mustRun : affected).has(expression)) continue;
      running += cost;
      if (running > OBJECT_BUDGET * this.share) return false;
      if (costOnce(expression, this.#kubernetes, bounds) > CALL_LIMIT * this.share) return false;
    }
    return true;
  }

  /** The largest size that fits when all these drivers have it; 0 if there is none. */
  #largestSize(drivers: readonly Driver[], atLeast = 1): number {
    if (!this.#fits(drivers, atLeast)) return 0;
    let [fitting, tooLarge] = [atLeast, MAX_CONTENT_BYTES];
    while (tooLarge - fitting > 1) {
      const middle = Math.floor((fitting + tooLarge) / 2);
      if (this.#fits(drivers, middle)) fitting = middle;
      else tooLarge = middle;
    }
    return fitting;
  }

  /** Of the drivers, those that need a bound, with the largest one that fits them. */
  #bounds(drivers: readonly Driver[]): Bound[] | undefined {
    const common = this.#largestSize(drivers);
    if (common === 0) return undefined;
    // Some slack, or a cheap rule's string would be needed merely to win the last few units.
    const modest = Math.ceil(common * 0.9);
    let needed = [...drivers];
    for (const driver of drivers) {
      const others = needed.filter((one) => one !== driver);
      if (this.#fits(others, modest)) needed = others;
    }
    const size = rounded(this.#largestSize(needed, modest));
    return needed
      .map((driver) => ({ ...driver, bound: boundFor(driver, size) }))
      .filter(({ bound, limit }) => bound !== limit);
  }
}

/** Whether a valid value within the schema's bounds, and these new ones, is seen to cost too much. */
export function overrunWithin(
  expression: SiteExpression,
  bounds: readonly Bound[],
  kubernetes: Kubernetes,
): ReturnType<typeof findOverrun> {
  const sizes = driversOf(expression, kubernetes).flatMap(({ path, node, limit }) => {
    const size = bounds.find((bound) => bound.path === path)?.bound ?? limit;
    return size === undefined ? [] : [[node, size] as const];
  });
  return expression.which === "rule" ? findOverrun(expression, new Map(sizes), kubernetes) : undefined;
}

/**
 * Bounds with which some expressions install, alone and together, and with which `mustRun` also keeps to the run-time
 * limits. Without any of those, that goes for each expression that a bound affects.
 */
export function findBounds(
  expressions: readonly SiteExpression[],
  mustRun: readonly SiteExpression[],
  kubernetes: Kubernetes,
): Bound[] | undefined {
  const trial = new Trial(expressions, mustRun, kubernetes);
  let found: Bound[] | undefined;
  for (const share of SHARES) {
    trial.share = share;
    const bounds = trial.mildestBounds();
    if (!bounds) break;
    found = bounds;
    const measured = mustRun.length > 0 ? mustRun : [...trial.affectedBy(bounds)];
    if (!measured.some((expression) => overrunWithin(expression, bounds, kubernetes))) break;
  }
  trial.share = undefined;
  found ??= trial.mildestBounds();
  return found?.length ? found : undefined;
}
