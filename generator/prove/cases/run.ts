import type { RuleOutcome } from "../../admission/types.ts";
import { type Diagnostic, InputError } from "../../common/diagnostic.ts";
import type { Coverage } from "../coverage.ts";
import { recordOutcomes } from "../validations.ts";
import { type Answer, type Asking, answerTo, differences, type Explanation, NOT_JUDGED, notRefused } from "./answer.ts";
import { blameFault, stepFault } from "./blame.ts";
import { doubtsAbout, skipErrors, strayOldFields } from "./doubts.ts";
import type { Expectation, Fixture, Step } from "./fixture.ts";
import { History } from "./history.ts";
import type { OfflineCluster } from "./offline.ts";

export interface FixtureResult {
  status: "passed" | "failed" | "skipped";
  /** It has errors also where a pass or a skip shows nothing. */
  explain: Explanation;
  /** One for each request that a CRD judged. */
  answers: readonly Answer[];
}

/** The judging of one fixture. */
class Run {
  readonly errors: Explanation[] = [];
  /** They are told only if there is no error. */
  readonly doubts: Explanation[] = [];
  readonly answers: Answer[] = [];
  readonly #fixture: Fixture;
  readonly #asking: Asking;
  #history: History | undefined;
  #part: string | undefined;

  constructor(fixture: Fixture, asking: Asking) {
    this.#fixture = fixture;
    this.#asking = asking;
    this.#part = fixture.steps ? "the create" : fixture.row?.title;
  }

  sendRequests(): void {
    const { offline } = this.#asking;
    const { requests, name, rejected, warnings, steps } = this.#fixture;
    for (const request of requests) {
      const { manifest, old } = request;
      const found = offline.lookup(manifest);
      // A misspelt kind is refused too, but a case that passed for it would test nothing.
      if ("diagnostic" in found) this.#fail(() => [found.diagnostic]);
      else if (found.outcome !== "judge" && rejected === true) this.#fail(notRefused(request, NOT_JUDGED));
      if (found.outcome === "skipped")
        this.#doubt(() => skipErrors(offline, manifest, this.answers.length === 0 && name !== undefined));
      if (found.outcome !== "judge") continue;
      this.#history = steps && new History(found.version, this.#asking);
      this.answers.push(
        this.#history?.create(request, this.#fixture) ??
          answerTo(request, found.version, { ...this.#asking, warnings }),
      );
      if (old !== undefined) this.#doubt(() => strayOldFields(offline, this.#fixture));
    }
    this.#compare(this.#fixture, this.answers);
  }

  /** Where any refusal will do, it must still be due to what the case changes. */
  checkBlame(): void {
    const [answer] = this.answers;
    if (!answer || this.#fixture.rejected !== true || this.errors.length > 0) return;
    const fault = blameFault(this.#asking.offline, this.#fixture, answer);
    if (fault) this.#fail(fault);
  }

  /** After a step that went wrong, the next would start from another object than its author had in mind. */
  takeSteps(): void {
    for (const step of this.#fixture.steps ?? []) {
      if (this.#history && this.errors.length === 0) this.#take(step, this.#history);
    }
  }

  #take(step: Step, history: History): void {
    this.#part = step.title;
    try {
      const answer = history.take(step);
      this.answers.push(answer);
      this.#compare(step, [answer]);
      // A scale without a count is one of zero, and not the one that is stored.
      const isOpen = step.rejected === true && step.edits.length > 0 && step.subresource !== "scale";
      const fault = isOpen && this.errors.length === 0 && stepFault(step, answer, history.tryUnchanged(step));
      if (fault) this.#fail(fault);
    } catch (thrown) {
      if (!(thrown instanceof InputError)) throw thrown;
      this.#fail(() => [...thrown.diagnostics]);
    }
  }

  #compare(expectation: Expectation, answers: readonly Answer[]): void {
    for (const difference of differences(expectation, answers)) this.#fail(difference);
    for (const answer of answers)
      this.#doubt(() => [...doubtsAbout(expectation, answer), ...(expectation.warnings ? [] : answer.warnings)]);
  }

  #fail(explain: Explanation): void {
    this.errors.push(this.#named(explain));
  }

  #doubt(explain: Explanation): void {
    this.doubts.push(this.#named(explain));
  }

  #named(explain: Explanation): Explanation {
    const { name } = this.#fixture;
    if (name === undefined) return explain;
    const where = `in ${this.#part ? `${this.#part} of ` : ""}the case ${JSON.stringify(name)}`;
    return () => explain().map((one): Diagnostic => ({ ...one, message: `${one.message} (${where})` }));
  }
}

/** What the fixture reaches is added to `coverage`. */
export function runFixture(offline: OfflineCluster, fixture: Fixture, coverage?: Coverage): FixtureResult {
  const onRule = coverage && ((outcome: RuleOutcome): void => coverage.record(coverage.ofRule(outcome), fixture));
  const run = new Run(fixture, { offline, onRule });
  run.sendRequests();
  run.checkBlame();
  run.takeSteps();
  const { errors, doubts, answers } = run;
  for (const { version, verdict, ofPolicies } of answers) {
    coverage?.record(coverage.ofKeywords(version.schema, verdict, offline.kubernetes), fixture);
    if (coverage) recordOutcomes(coverage.validations, ofPolicies);
  }
  return {
    status: errors.length > 0 ? "failed" : answers.length > 0 ? "passed" : "skipped",
    explain: () => (errors.length > 0 ? errors : doubts).flatMap((explain) => explain()),
    answers,
  };
}
