import type { PolicyOutcome } from "../../admission/types.ts";
import { CelError, CelMap, Unknown, type Value } from "../../cel/values.ts";
import type { JsonObject } from "../../common/json.ts";
import { byteLength, goQuote, trimSpace } from "../../kube/formats/text.ts";
import type { CompiledPolicy, PolicyExpression } from "./compile.ts";
import { type Gap, partlyKnown, type Watch } from "./partly-known.ts";
import type { PolicySpec, Validation } from "./spec.ts";

// One run of a policy: on one request, with one parameter.

type Values = Record<string, Value | undefined>;

export interface PolicyInputs {
  object: Value;
  oldObject: Value;
  params: Value;
  namespaceObject: Value;
  /** Without `userInfo`. */
  request: JsonObject;
  requestGaps: readonly Gap[];
  watch: Watch;
}

/** What one expression came to. */
export interface Decision extends Pick<PolicyOutcome, "path" | "result" | "message" | "ifApplied" | "condition"> {
  reason?: string | undefined;
  /** It denies whatever the binding's actions are. */
  isBinding?: boolean;
}

const BUDGET = 10_000_000;
const CONDITIONS_BUDGET = 2_500_000;
const MAX_MESSAGE_BYTES = 5120;
const OUT_OF_BUDGET = "validation failed due to running out of cost budget, no further validation rules will be run";

const USER: Gap = { path: ["userInfo"], unknown: /* @__PURE__ */ new Unknown("request.userInfo") };
/** Unlike most that is unknown, this is surely a string. */
export const UNNAMED = /* @__PURE__ */ new Unknown("the namespace, which the manifest does not name");
const AUTHORIZER = /* @__PURE__ */ new Unknown("authorizer");
/** The least that any request has. What can be read of this user can be read of all. */
const PLAINEST_USER = { username: "", groups: ["system:authenticated"] };

/** Runs expressions that share a budget. It is also their `variables`, each worked out when it is first read. */
class Activation extends CelMap {
  readonly values: Values;
  readonly #variables: CompiledPolicy["variables"];
  readonly #known = new Map<string, Value>();
  readonly #watch: Watch;
  budget: number;

  constructor({ variables }: CompiledPolicy, values: Values, budget: number, watch: Watch) {
    super();
    this.#watch = watch;
    this.#variables = variables;
    this.values = { ...values, variables: this };
    this.budget = budget;
  }

  get size(): number {
    return this.#variables.size;
  }

  keys(): Value[] {
    return [...this.#variables.keys()];
  }

  find(key: Value): Value | undefined {
    const name = key as string;
    const variable = this.#variables.get(name);
    if (!variable || this.#known.has(name)) return this.#known.get(name);
    const failed = (reason: string): CelError =>
      new CelError(`composited variable ${goQuote(name)} fails to evaluate: ${reason}`);
    // A name that is declared twice can lead back to itself.
    this.#known.set(name, failed("it depends on itself"));
    const value = this.run(variable);
    this.#known.set(name, isFailure(value) ? failed(value.message) : value);
    return this.#known.get(name);
  }

  run(expression: PolicyExpression): Value {
    if (expression.error !== undefined) return new CelError(`compilation error: ${expression.error}`);
    const outer = this.#watch.touched;
    this.#watch.touched = undefined;
    const { value, cost } = expression.program.evaluate(this.values);
    const { touched } = this.#watch;
    this.#watch.touched = outer;
    this.budget -= cost;
    if (touched) return touched;
    // Each check is costly, and the answer to an early one may spare the rest.
    const isSpentOnChecks = isFailure(value) && value.message.endsWith("cost limit exceeded");
    return isSpentOnChecks && this.values.authorizer && /\.check\(/.test(expression.source) ? AUTHORIZER : value;
  }

  /** Undefined once the budget has run out. */
  runAll(expressions: readonly (PolicyExpression | undefined)[]): Value[] | undefined {
    const values = expressions.map((expression) => (expression && this.budget >= 0 ? this.run(expression) : null));
    return this.budget < 0 ? undefined : values;
  }
}

const isFailure = (value: Value): value is CelError => value instanceof CelError && !(value instanceof Unknown);

const errorText = ({ source }: PolicyExpression, { message }: CelError): string =>
  `expression '${source}' resulted in error: ${message}`;

function messageOf({ expression, message = "" }: Validation, computed: Value | undefined): string {
  const text = typeof computed === "string" ? trimSpace(computed) : "";
  if (text && !text.includes("\n") && byteLength(text) <= MAX_MESSAGE_BYTES) return text;
  return trimSpace(message) || `failed expression: ${trimSpace(expression)}`;
}

/** A decision that holds only if something unknown goes one way. */
export function inDoubt<T extends Decision>(decision: T, doubt: Unknown | undefined): T {
  if (!doubt || decision.result === "passed" || decision.result === "undecided") return decision;
  return { ...decision, result: "undecided", message: doubt.message, ifApplied: decision.message };
}

export class PolicyRun {
  readonly #spec: PolicySpec;
  readonly #compiled: CompiledPolicy;
  readonly #inputs: PolicyInputs;

  constructor(spec: PolicySpec, compiled: CompiledPolicy, inputs: PolicyInputs) {
    this.#spec = spec;
    this.#compiled = compiled;
    this.#inputs = inputs;
  }

  /** In the server's order. An error is listed even if `failurePolicy` ignores it. */
  decisions(): Decision[] {
    const { matchConditions } = this.#compiled;
    if (matchConditions.length === 0) return this.#validate();
    const activation = this.#activation("conditions");
    const values = activation.runAll(matchConditions);
    if (!values) return [{ path: ["spec", "matchConditions"], result: "errored", message: OUT_OF_BUDGET }];
    if (values.includes(false)) return [];
    const doubt = values.find((value) => value instanceof Unknown);
    const errors = this.#errors(matchConditions, values, activation);
    if (errors[0]) {
      const texts = [...new Set(errors.map(({ message }) => message))];
      return [inDoubt({ ...errors[0], message: texts.length > 1 ? `[${texts.join(", ")}]` : texts.join() }, doubt)];
    }
    const possible = this.#possibleErrors(matchConditions, values, "conditions");
    return [...possible, ...this.#validate().map((decision) => inDoubt(decision, doubt))];
  }

  #activation(use: "conditions" | "validations" | "texts", userInfo?: JsonObject, budget = BUDGET): Activation {
    const { object, oldObject, params, namespaceObject, request, requestGaps, watch } = this.#inputs;
    const isCondition = use === "conditions";
    // Match conditions see the version that was asked for.
    const seen = { ...request, ...(isCondition && { resource: request.requestResource }), userInfo: userInfo ?? null };
    const values = {
      ...{ object, oldObject, params, namespaceObject: isCondition ? null : namespaceObject },
      request: partlyKnown(seen as JsonObject, [...requestGaps, ...(userInfo ? [] : [USER])], watch),
      ...(use !== "texts" && { authorizer: AUTHORIZER, "authorizer.requestResource": AUTHORIZER }),
    };
    return new Activation(this.#compiled, values, isCondition ? CONDITIONS_BUDGET : budget, watch);
  }

  #about(expression: PolicyExpression, { values }: Activation): Pick<Decision, "path" | "condition"> {
    const { path, types } = expression;
    if (expression.error !== undefined) return { path };
    return { path, condition: { expr: expression.expr, types, values, definitions: this.#compiled.definitions } };
  }

  #errors(expressions: readonly PolicyExpression[], values: readonly Value[], activation: Activation): Decision[] {
    return expressions.flatMap((expression, index): Decision[] => {
      const value = values[index] as Value;
      if (!isFailure(value)) return [];
      return [{ ...this.#about(expression, activation), result: "errored", message: errorText(expression, value) }];
    });
  }

  /** For expressions whose value does not matter, but whose failure would: those that may fail on what is unknown. */
  #possibleErrors(
    expressions: readonly PolicyExpression[],
    values: readonly Value[],
    use: "conditions" | "texts",
  ): Decision[] {
    if (this.#spec.failurePolicy === "Ignore") return [];
    return expressions.flatMap((expression, index): Decision[] => {
      const value = values[index];
      if (!(value instanceof Unknown)) return [];
      const plainest = this.#activation(use, PLAINEST_USER).run(expression);
      const mayFail = plainest instanceof CelError && plainest !== AUTHORIZER && plainest !== UNNAMED;
      return mayFail ? [{ path: expression.path, result: "undecided", message: value.message }] : [];
    });
  }

  #validate(): Decision[] {
    const { validations, messages, auditAnnotations } = this.#compiled;
    const activation = this.#activation("validations");
    const values = activation.runAll(validations);
    if (!values) return [{ path: ["spec", "validations"], result: "errored", message: OUT_OF_BUDGET }];
    // The server pays for every message, also that of a validation that passes.
    const texts = messages.some(Boolean)
      ? this.#activation("texts", undefined, activation.budget).runAll(messages)
      : [];
    const decisions = validations.map((expression, index): Decision => {
      const [value, validation] = [values[index] as Value, this.#spec.validations?.[index] as Validation];
      if (value === true && texts) return { path: expression.path, result: "passed", message: "" };
      const about = this.#about(expression, activation);
      if (value instanceof Unknown) return { ...about, result: "undecided", message: value.message };
      if (value instanceof CelError) return { ...about, result: "errored", message: errorText(expression, value) };
      if (!texts) return { path: about.path, result: "errored", message: `failed messageExpression: ${OUT_OF_BUDGET}` };
      return { ...about, result: "failed", message: messageOf(validation, texts[index]), reason: validation.reason };
    });
    if (auditAnnotations.length === 0) return decisions;
    const auditing = this.#activation("texts");
    const noted = auditing.runAll(auditAnnotations);
    if (!noted) return [{ path: ["spec", "auditAnnotations"], result: "errored", message: OUT_OF_BUDGET }];
    const errors = [
      ...this.#errors(auditAnnotations, noted, auditing),
      ...this.#possibleErrors(auditAnnotations, noted, "texts"),
    ];
    return [...decisions, ...errors.map((error) => ({ ...error, isBinding: true }))];
  }
}
