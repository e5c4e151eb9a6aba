/** What Codex asks of a thread's owner, and what counts as an answer. Every surface shows the same. */
import * as Schema from "effect/Schema"
import { foldTyped } from "./text.ts"

const FileChange = Schema.Struct({
  path: Schema.String,
  kind: Schema.Struct({
    type: Schema.Literal("add", "delete", "update"),
    move_path: Schema.optional(Schema.NullOr(Schema.String)),
  }),
  /** An added or deleted file comes as its bare content. */
  diff: Schema.String,
})
export type FileChange = typeof FileChange.Type

/** What Codex wants to do, exactly as it would do it. */
const Approval = Schema.Union(
  Schema.Struct({
    kind: Schema.Literal("command"),
    command: Schema.String,
    folder: Schema.String,
    reason: Schema.String,
  }),
  Schema.Struct({ kind: Schema.Literal("files"), changes: Schema.Array(FileChange), reason: Schema.String }),
  /** A call of an MCP server's tool. `input` is its arguments as JSON, and `reason` Codex's own question. */
  Schema.Struct({
    kind: Schema.Literal("tool"),
    server: Schema.String,
    tool: Schema.String,
    input: Schema.String,
    reason: Schema.String,
  }),
)
export type Approval = typeof Approval.Type

/** A person may pick an option, or answer in their own words. */
const Question = Schema.Struct({
  kind: Schema.Literal("question"),
  id: Schema.String,
  question: Schema.String,
  options: Schema.Array(Schema.Struct({ label: Schema.String, description: Schema.String })),
})
export type Question = typeof Question.Type

export const Ask = Schema.Union(Approval, Question)
export type Ask = typeof Ask.Type

/** Declining a question leaves it unanswered. */
export const Response = Schema.Union(Schema.Literal("accept", "decline"), Schema.Struct({ answer: Schema.String }))
export type Response = typeof Response.Type

/** Nothing if the response is of the wrong kind. A number stands for that option, unless an option is so named. */
export const responseTo = (ask: Ask, response: Response): Response | undefined => {
  if (response === "decline") return response
  if (ask.kind !== "question") return response === "accept" ? response : undefined
  if (response === "accept" || response.answer.trim() === "") return undefined
  const typed = foldTyped(response.answer)
  const option =
    ask.options.find(({ label }) => label === response.answer) ??
    ask.options.find(({ label }) => foldTyped(label) === typed) ??
    ask.options.find((_, index) => String(index + 1) === typed)
  return { answer: option?.label ?? response.answer }
}
