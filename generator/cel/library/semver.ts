import { compareCodePoints, goQuote } from "../../kube/formats/text.ts";
import { cut } from "../../kube/formats/url.ts";
import { BOOL, type CelType, INT, STRING } from "../types.ts";
import { CelError, type Value } from "../values.ts";
import { comparisonMethods, sign } from "./comparison.ts";
import { func, LibraryValue, method, notConverted, type Overload, since } from "./declare.ts";
import { reading } from "./prices.ts";

const SEMVER: CelType = { kind: "opaque", name: "kubernetes.Semver" };
const PARTS = ["major", "minor", "patch"];
const NUMERIC = /^\d*$/;
const IDENTIFIER = /^[A-Za-z\d-]*$/;

class Semver extends LibraryValue {
  readonly release: string[];
  readonly prerelease: string[];
  readonly text: string;
  constructor(text: string, release: string[], prerelease: string[]) {
    super();
    this.text = text;
    this.release = release;
    this.prerelease = prerelease;
  }
  get typeName(): string {
    return "kubernetes.Semver";
  }
  sameAs(other: Semver): boolean {
    return order(this, other) === 0;
  }
  override toString(): string {
    return this.text;
  }
  override bare(): Value {
    return notConverted("semver.Version", String(this));
  }
}

function orderIdentifiers(ours: string[], theirs: string[]): number {
  const at = ours.findIndex((identifier, index) => identifier !== theirs[index]);
  const [a, b] = [ours[at], theirs[at]];
  if (a === undefined || b === undefined) return sign(ours.length - theirs.length);
  if (NUMERIC.test(a) && NUMERIC.test(b)) return sign(BigInt(a) - BigInt(b));
  return Number(NUMERIC.test(b)) - Number(NUMERIC.test(a)) || compareCodePoints(a, b);
}

function order(a: Semver, b: Semver): number {
  const isFinal = (version: Semver): number => Number(version.prerelease.length === 0);
  return (
    orderIdentifiers(a.release, b.release) || isFinal(a) - isFinal(b) || orderIdentifiers(a.prerelease, b.prerelease)
  );
}

function numberError(digits: string, subject: string): string | undefined {
  if (/^0./.test(digits)) return `${subject} must not contain leading zeroes ${goQuote(digits)}`;
  if (digits !== "" && digits.length <= 20 && BigInt(digits) < 2n ** 64n) return undefined;
  return `strconv.ParseUint: parsing ${goQuote(digits)}: ${digits ? "value out of range" : "invalid syntax"}`;
}

function releaseError(digits: string, index: number): string | undefined {
  const name = PARTS[index] as string;
  if (!NUMERIC.test(digits)) return `Invalid character(s) found in ${name} number ${goQuote(digits)}`;
  return numberError(digits, `${name.charAt(0).toUpperCase()}${name.slice(1)} number`);
}

function prereleaseError(identifier: string): string | undefined {
  if (identifier === "") return "Prerelease is empty";
  if (NUMERIC.test(identifier)) return numberError(identifier, "Numeric PreRelease version");
  return IDENTIFIER.test(identifier) ? undefined : `Invalid character(s) found in prerelease ${goQuote(identifier)}`;
}

function buildError(identifier: string): string | undefined {
  if (identifier === "") return "Build meta data is empty";
  return IDENTIFIER.test(identifier)
    ? undefined
    : `Invalid character(s) found in build meta data ${goQuote(identifier)}`;
}

/** The major and minor numbers, and all the rest. */
function threeParts(text: string): string[] {
  const parts = text.split(".");
  return parts.length > 3 ? [...parts.slice(0, 2), parts.slice(2).join(".")] : parts;
}

function parse(text: string): Semver | CelError {
  const [major = "", minor = "", rest] = threeParts(text);
  if (rest === undefined) return new CelError(text ? "No Major.Minor.Patch elements found" : "Version string empty");
  const [version, build] = cut(rest, "+");
  const [patch, tag] = cut(version, "-");
  const [release, prerelease] = [[major, minor, patch], tag?.split(".") ?? []];
  const problems = [
    ...release.map(releaseError),
    ...prerelease.map(prereleaseError),
    ...(build?.split(".") ?? []).map(buildError),
  ];
  const problem = problems.find(Boolean);
  return problem ? new CelError(problem) : new Semver(text, release, prerelease);
}

/** Normalising drops a `v` and leading zeros, and fills in a missing minor or patch number. */
function toSemver(text: string, normalise = false): Value {
  if (!normalise) return parse(text);
  const parts = threeParts(text.replace(/^v/, "")).map((part) =>
    part.length > 1 ? part.replace(/^0+/, "").replace(/^(?!\d)/, "0") : part,
  );
  if (parts.length < 3 && /[+-]/.test(parts.at(-1) as string)) {
    return new CelError("short version cannot contain PreRelease/Build meta data");
  }
  return parse([...parts, "0", "0"].slice(0, 3).join("."));
}

export const SEMVERS: Overload[] = since("celSemver", [
  ...[[STRING], [STRING, BOOL]].flatMap((params) => [
    func("semver", params, SEMVER, toSemver, { price: reading(1) }),
    func("isSemver", params, BOOL, (text: string, normalise?: boolean) => toSemver(text, normalise) instanceof Semver, {
      price: reading(1),
    }),
  ]),
  ...comparisonMethods(SEMVER, order),
  ...PARTS.map((name, index) =>
    method(name, [SEMVER], INT, ({ release }: Semver) => BigInt.asIntN(64, BigInt(release[index] as string))),
  ),
]);
