/** Short plain help. The library's own pads every option with filler and prints colour codes into pipes. */
import type { Runnable, Section } from "./command.ts"
import { isOption, type Parameter } from "./parameters.ts"
import { table } from "./text.ts"

const aboutCommonFlags =
  "Every command accepts --json (one JSON document on stdout) and --yes (agree without being asked)."

const spelled = ({ name, value }: Parameter): string => (value === undefined ? name : `${name} ${value}`)

export const topHelp = (sections: ReadonlyArray<Section<unknown, unknown>>): string => {
  const column = Math.max(...sections.flatMap(({ entries }) => entries.map(({ name }) => name.length)))
  return [
    "Ally keeps one Codex thread with you, from the terminal to Feishu and back, and a record of your work on every device.",
    "Usage: ally <command> [options]",
    ...sections.flatMap(({ heading, entries }) => {
      const rows = entries.map(({ name, summary }) => [name.padEnd(column), summary])
      return heading === undefined ? [] : `${heading}\n${table(rows, "  ")}`
    }),
    `${aboutCommonFlags}\nRun \`ally <command> --help\` for its options, or \`ally --version\`.`,
  ].join("\n\n")
}

/** `path` is the command as it is typed, such as "ally assistant add". */
export const helpFor = (path: string, summary: string, runnable: Runnable<unknown, unknown>): string => {
  if (runnable._tag === "Group") {
    const rows = runnable.entries.map((entry) => [entry.name, entry.summary])
    const more = `Run \`${path} <command> --help\` for its options.`
    return [`${summary}.`, `Usage: ${path} <command> [options]`, table(rows, "  "), more].join("\n\n")
  }
  const all = runnable.parameters()
  const parameters = [...all.filter((parameter) => !isOption(parameter)), ...all.filter(isOption)]
  const usage = parameters.map((parameter) => (parameter.optional ? `[${spelled(parameter)}]` : spelled(parameter)))
  const rows = parameters.filter(({ description }) => description !== "").map((p) => [spelled(p), p.description])
  return [`${summary}.`, ["Usage:", path, ...usage].join(" "), table(rows, "  "), aboutCommonFlags]
    .filter((paragraph) => paragraph !== "")
    .join("\n\n")
}
