/** The two forms of an export. The server and the journal write them alike, one event at a time. */
import * as Schema from "effect/Schema"
import { fenced, oneLine } from "../domain/text.ts"
import { ScopeQuery, type Task, type TaskEvent } from "./reads.ts"

export const ExportFormat = Schema.Literal("jsonl", "markdown")
export type ExportFormat = typeof ExportFormat.Type

export const ExportQuery = Schema.Struct({ ...ScopeQuery.fields, format: Schema.optional(ExportFormat) })
export type ExportQuery = typeof ExportQuery.Type

export interface Exported {
  readonly task: Task
  readonly event: TaskEvent
  /** Whether it is the first of its task. */
  readonly opens: boolean
}

const asLine = ({ task: { id: task, title, project, branch, device, owner }, event }: Exported): string =>
  `${JSON.stringify({ task, title, project, branch, device, owner, ...event })}\n`

const escaped = (label: string): string => oneLine(label, Infinity).replace(/[\\`*_~#&!<>[\]]/g, "\\$&")

const SPEAKERS: Record<TaskEvent["kind"], string> = { prompt: "Prompt", answer: "Codex", interrupt: "Interrupted" }

/** Text is fenced, so that no viewer runs its HTML or loads its images, and none of it can pass for a heading. */
const asMarkdown = ({ task, event: { kind, turn, occurredAt, text, cut }, opens }: Exported): string => {
  const facts = [task.id, task.project, task.branch, task.owner, task.device].flatMap((fact) => fact || [])
  const paragraphs = [
    opens && `# ${escaped(task.title || task.id)}`,
    opens && escaped(facts.join(" · ")),
    `## ${SPEAKERS[kind]} · turn ${turn} · ${occurredAt}`,
    text !== "" && fenced(text, kind === "answer" ? "markdown" : "text"),
    cut && "Cut here: the text was too long to keep.",
  ]
  return paragraphs.flatMap((paragraph) => (paragraph ? `${paragraph}\n\n` : [])).join("")
}

interface Form {
  readonly write: (exported: Exported) => string
  /**
   * The line that the server sends last, since a proxy may end a broken answer as if it were whole. No export holds it
   * elsewhere: a line of JSON is never empty, and no text can know the id of the answer that will carry it.
   */
  readonly lastLine: (id: string) => string
  readonly mediaType: string
  readonly fileName: string
}

export const exportFormats: Record<ExportFormat, Form> = {
  jsonl: { write: asLine, lastLine: () => "\n", mediaType: "application/jsonl", fileName: "ally-export.jsonl" },
  markdown: {
    write: asMarkdown,
    lastLine: (id) => `<!-- end ${id} -->\n`,
    mediaType: "text/markdown",
    fileName: "ally-export.md",
  },
}

/** Holds the answer's id. */
export const EXPORT_HEADER = "x-ally-export"
