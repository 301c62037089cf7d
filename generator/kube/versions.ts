export interface ClusterOptions {
  /** The cluster's version, such as "1.31". The default is 1.34. */
  kubernetes?: string | undefined;
}

export const OLDEST_MINOR = 30;
export const DEFAULT_MINOR = 34;
export const LATEST_MINOR = 37;

/** Each way in which the versions differ, with the first minor that behaves so. No other file compares versions. */
const FEATURES = {
  selectableFields: 31,
  /** A conversion webhook's `caBundle` must hold a certificate. */
  caBundleCheck: 31,
  /** The structural check overlooks `additionalProperties: false` in `anyOf` and the like. */
  closedBranches: 31,
  celNetwork: 31,
  /** `optional_type` is a name, in expressions and in messages. */
  celOptionalTypeName: 31,
  /** A `format` call's template is checked against its arguments. */
  celFormatCheck: 31,

  celFormatOfComputedText: 32,
  celNamedFormats: 32,
  celAuthorizationSelectors: 32,
  /** A rule may write `self.namespace` for `self.__namespace__`. */
  celKeywordFields: 32,
  /** `duration` and `timestamp` are names of types. */
  celTimeTypeNames: 32,
  /** `optMap` checks its target anew for each use. */
  celOptMapCopiesTarget: 32,
  /** Estimates know the size of a URL, and what comparing two library values costs. */
  celLibraryValueCosts: 32,
  /** The warning about a finalizer that is a bare domain asks for a path. */
  finalizerPathAdvice: 32,
  /** The refusal of a policy's expression names the type that it has. */
  policyNamesResultType: 32,

  statusRatcheting: 33,
  /** The refusal to drop a stored version says why. */
  storedVersionExplained: 33,
  celTwoVariableMacros: 33,
  /** `first`, `last` and `unwrapOpt`. */
  celOptionalsOfLists: 33,
  celRefusesSurrogates: 33,
  /** Estimates follow sizes through literals, macros and optionals. */
  celSizeTracking: 33,

  celSemver: 34,
  /** An object with a null field equals itself in CEL. */
  celNullFieldEquality: 34,
  /** Estimates heed the `maxLength` of an int-or-string. */
  boundedIntOrString: 34,
  /** A cause's detail no longer repeats the name of its field. */
  shortDetails: 34,
  /** A schema's defaults are held to `k8s-short-name` and `k8s-long-name`. */
  nameFormatsOfDefaults: 34,
  /** Server-side apply takes an item of a keyed list that lacks some of its keys. */
  partialListKeys: 34,
  mutatingPolicyBeta: 34,
  /** While a CRD is being deleted, a create is refused at admission, and so is an apply that creates. */
  terminatingAdmission: 34,

  celListExtension: 35,
  /** Objects are held to `k8s-short-name` and `k8s-long-name`. */
  nameFormats: 35,
  /** A failed rule's cause shows the value, not the name of its type. */
  valuesInRuleCauses: 35,
  /** Causes say "label key" for "qualified name", and count its length in bytes. */
  labelKeyWording: 35,
  /** An upgrade may keep too many selectable fields. */
  selectableFieldsRatcheting: 35,
  /** A CRD's status has `observedGeneration`. */
  observedGeneration: 35,

  /** A format counts only on a type that it suits, and numbers and their bounds must fit their type and format. */
  typedFormats: 36,
  /** The structural check sees `example` and `externalDocs`. */
  structuralExamples: 36,
  /** From Go 1.26: the host of an HTTP URL has one colon at most, and no host has `[` but at its start. */
  strictUrlHosts: 36,
  /** From Go 1.26: a MAC address needs no separators. */
  bareMacAddresses: 36,
  mutatingPolicyV1: 36,
  /** A Service's name may start with a digit. */
  relaxedServiceNames: 36,
  /** A write to the status comes to own nothing in `metadata`. */
  statusOwnsNoMetadata: 36,

  /** A field's name may stand in backticks. */
  celQuotedFields: 37,
  /** `matches(text, pattern)` costs what the method does. */
  celGlobalMatchesCost: 37,
  /** At run time, `startsWith` and `endsWith` cost by their argument. */
  celAffixCost: 37,
  celNoDurationOfInt: 37,
  /** `lists.range`, a zone's minutes, the start of a search for "" and the target of `or` are checked. */
  celArgumentChecks: 37,
  /** A schema's lists are added, and its sets compared, by their items as rules see them. */
  celConvertedLists: 37,
  /** Estimates bound a resource's `name` and `generateName`, where the server supplies their schema. */
  boundedNames: 37,
  /** Causes name an owner reference's index, and say "Required value" of what it or a `managedFields` entry lacks. */
  requiredMetadataParts: 37,
  /** A CRD with a set of objects or lists draws a warning. */
  nonScalarSetWarning: 37,

  /** 1.37 runs it, in stored expressions only. */
  celIncludes: 38,
} as const;

export type Feature = keyof typeof FEATURES;

/**
 * The Kubernetes version to judge by, which prints as "1.34". A command or a call of the library makes one and passes it
 * to all that it does, so it also owns what that work compiles.
 */
export class Kubernetes {
  readonly minor: number;
  /** The version that this one was reached from, or else itself. */
  readonly #origin: Kubernetes;
  #shared: Map<() => unknown, unknown> | undefined;

  constructor(minor = DEFAULT_MINOR, relative?: Kubernetes) {
    this.minor = minor;
    this.#origin = relative ? relative.#origin : this;
  }

  /** For a library's caller. Throws a `RangeError` for a version that is unreadable or too old. */
  static named(text: string | undefined): Kubernetes {
    if (text === undefined) return new Kubernetes();
    const minor = parseKubernetesVersion(text);
    if (minor === undefined || minor < OLDEST_MINOR) {
      throw new RangeError(`kubernetes must be a version from "1.${OLDEST_MINOR}" on, not ${JSON.stringify(text)}`);
    }
    return new Kubernetes(Math.min(minor, LATEST_MINOR));
  }

  has(feature: Feature): boolean {
    return this.minor >= FEATURES[feature];
  }

  /** Another version, which shares its caches with this one. */
  at(minor: number): Kubernetes {
    return new Kubernetes(minor, this);
  }

  /** What `make` makes, once for this version and all that `at` leads to. It must keep to a bounded size. */
  shared<T>(make: () => T): T {
    const origin = this.#origin;
    origin.#shared ??= new Map();
    let made = origin.#shared.get(make) as T | undefined;
    if (made === undefined) {
      made = make();
      origin.#shared.set(make, made);
    }
    return made;
  }

  /** The versions after this one at which one of the features arrives, in order. */
  laterWith(features: readonly Feature[]): Kubernetes[] {
    const firsts = new Set(features.map((feature) => FEATURES[feature]));
    return [...firsts]
      .filter((first) => first > this.minor)
      .sort()
      .map((first) => this.at(first));
  }

  /** For code that keeps the version, to ask about its features after the present work is done. */
  kept(): Kubernetes {
    return this;
  }

  toString(): string {
    return `1.${this.minor}`;
  }
}

/** Stands in for a version during one piece of work, to learn for which others the work would have gone the same way. */
export class WatchedKubernetes extends Kubernetes {
  #from = 0;
  #to = Number.POSITIVE_INFINITY;

  constructor(watched: Kubernetes) {
    super(watched.minor, watched);
  }

  override has(feature: Feature): boolean {
    const isPresent = super.has(feature);
    if (isPresent) this.#from = Math.max(this.#from, FEATURES[feature]);
    else this.#to = Math.min(this.#to, FEATURES[feature] - 1);
    return isPresent;
  }

  override kept(): Kubernetes {
    this.#from = this.#to = this.minor;
    return this.at(this.minor);
  }

  /** Whether the other version would have given every answer that this one has given. */
  isLike({ minor }: Kubernetes): boolean {
    return minor >= this.#from && minor <= this.#to;
  }
}

/** For asking what any version can do. Nothing is compiled with it, since it lives as long as the process. */
export const LATEST = /* @__PURE__ */ new Kubernetes(LATEST_MINOR);

/** `ClusterOptions`, once the version has been read. */
export interface VersionOptions {
  kubernetes?: Kubernetes | undefined;
}

export function kubernetesOf({ kubernetes }: VersionOptions): Kubernetes {
  return kubernetes ?? new Kubernetes();
}

/** The first version that has a feature, such as "1.34". */
export function firstVersionWith(feature: Feature): string {
  return `1.${FEATURES[feature]}`;
}

/** The minor of "1.30", "v1.30" or "1.30.3", whether or not crdsmith knows that version. */
export function parseKubernetesVersion(text: string): number | undefined {
  const minor = /^v?1\.(\d{1,4})(?:\.\d+(?:[-+][\w.+-]+)?)?$/.exec(text)?.[1];
  return minor === undefined ? undefined : Number(minor);
}
