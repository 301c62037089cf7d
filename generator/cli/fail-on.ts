import { Option } from "commander";
import type { Report } from "../report/report.ts";

export type FailOnOptions = Pick<Report, "failOn">;

export function failOnOption(): Option {
  return new Option("--fail-on <severity>", "the mildest finding that gives exit status 1")
    .choices(["error", "warning"])
    .default("error");
}
