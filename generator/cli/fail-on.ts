import { Option } from "commander";
import type { Report } from "../report/report.ts";

export type FailOnOptions = Pick<Report, "failOn">;

export function failOnOption(): Option {
  return new Option("--fail-on <severity>", "exit with status 1 on this severity or worse")
    .choices(["error", "warning"])
    .default("error");
}
