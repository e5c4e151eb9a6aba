/** Codex's requests to a person: which of them Ally can show, and how to decline the others. */
import * as Arr from "effect/Array"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import type { Ask, FileChange, Response } from "../domain/ask.ts"
import { ThreadId } from "../domain/ids.ts"
import { oneLine } from "../domain/text.ts"
import type { Reply, ServerRequest } from "./CodexClient.ts"
import { maybe, REFUSED } from "./protocol.ts"

const maybeText = maybe(Schema.String)

const decodeParams = Schema.decodeUnknownOption(
  Schema.Struct({
    threadId: ThreadId,
    itemId: maybeText,
    command: maybeText,
    cwd: maybeText,
    reason: maybeText,
    networkApprovalContext: Schema.optional(Schema.Unknown),
    grantRoot: maybeText,
  }),
)

const decodeQuestions = Schema.decodeUnknownOption(
  Schema.Struct({
    questions: Schema.Array(
      Schema.Struct({
        id: Schema.String,
        question: Schema.String,
        // A secret typed into a chat would stay there.
        isSecret: Schema.optional(Schema.Literal(false)),
        options: Schema.NullishOr(Schema.Array(Schema.Struct({ label: Schema.String, description: Schema.String }))),
      }),
    ),
  }),
)

/** Codex asks leave for a tool's call as a form without fields. */
const decodeToolCall = Schema.decodeUnknownOption(
  Schema.Struct({
    serverName: Schema.String,
    message: Schema.String,
    requestedSchema: Schema.Struct({ properties: Schema.Record({ key: Schema.String, value: Schema.Never }) }),
    _meta: Schema.Struct({
      codex_approval_kind: Schema.Literal("mcp_tool_call"),
      tool_name: Schema.String,
      tool_params: Schema.optional(Schema.Unknown),
    }),
  }),
)

export const threadOfRequest = (request: ServerRequest): ThreadId | undefined =>
  Option.getOrUndefined(decodeParams(request.params))?.threadId

/** Codex ends a moved file's diff with an English note of the new path, which the change itself gives already. */
const withoutMoveNote = ({ kind, path, diff }: FileChange): FileChange => {
  const note = `\n\nMoved to: ${kind.move_path}`
  return { kind, path, diff: kind.move_path && diff.endsWith(note) ? diff.slice(0, -note.length) : diff }
}

/** None when the request cannot be shown whole, since nobody should approve what they cannot see. */
export const asksOf = (
  request: ServerRequest,
  changesOf: (itemId: string) => ReadonlyArray<FileChange> | undefined,
): ReadonlyArray<Ask> => {
  const params = Option.getOrUndefined(decodeParams(request.params))
  // These ask for a host on the network, or a whole folder, which is more than the command or diff would show.
  if (params?.networkApprovalContext || params?.grantRoot) return []
  const reason = params?.reason ?? ""
  switch (request.method) {
    case "item/commandExecution/requestApproval":
      return params?.command ? [{ kind: "command", command: params.command, folder: params.cwd ?? "", reason }] : []
    case "item/fileChange/requestApproval": {
      const changes = changesOf(params?.itemId ?? "")
      return changes ? [{ kind: "files", changes: changes.map(withoutMoveNote), reason }] : []
    }
    case "item/tool/requestUserInput":
      return (Option.getOrUndefined(decodeQuestions(request.params))?.questions ?? []).map(
        ({ id, question, options }) => ({ kind: "question", id, question, options: options ?? [] }),
      )
    case "mcpServer/elicitation/request":
      return Option.toArray(decodeToolCall(request.params)).map(({ serverName, message, _meta: call }) => ({
        kind: "tool",
        server: serverName,
        tool: call.tool_name,
        input: JSON.stringify(call.tool_params ?? {}, null, 2),
        reason: message,
      }))
    default:
      return []
  }
}

const decodeWords = Schema.decodeUnknownOption(
  Schema.Struct({
    serverName: maybeText,
    message: maybeText,
    reason: maybeText,
    command: maybeText,
    questions: maybe(Schema.Array(Schema.Struct({ question: Schema.String }))),
  }),
)

/** A line by which a person can know a request that is not shown, in the request's own words. Empty if it has none. */
export const gistOf = (request: ServerRequest): string => {
  const words = Option.getOrUndefined(decodeWords(request.params))
  const said = words?.message || words?.reason || words?.command || words?.questions?.[0]?.question
  return oneLine([words?.serverName, said].filter(Boolean).join(": "), 200)
}

const decisionReply = (decision: Response): Reply => ({ result: { decision } })

const formReply = (accepted: boolean): Reply => ({
  result: { action: accepted ? "accept" : "decline", content: accepted ? {} : null, _meta: null },
})

export const replyOf = (asks: ReadonlyArray<Ask>, responses: ReadonlyArray<Response>): Reply => {
  if (asks[0]?.kind === "tool") return formReply(responses[0] === "accept")
  if (asks[0]?.kind !== "question") return decisionReply(responses[0] ?? "decline")
  const answers = Arr.zip(asks, responses).flatMap(([ask, response]) =>
    ask.kind === "question" && typeof response === "object" ? [[ask.id, { answers: [response.answer] }]] : [],
  )
  return { result: { answers: Object.fromEntries(answers) } }
}

const declines: Readonly<Record<string, Reply>> = {
  "item/commandExecution/requestApproval": decisionReply("decline"),
  "item/fileChange/requestApproval": decisionReply("decline"),
  "item/tool/requestUserInput": { result: { answers: {} } },
  "item/permissions/requestApproval": { result: { permissions: {}, scope: "turn" } },
  "mcpServer/elicitation/request": formReply(false),
}

/** An unanswered request hangs its turn, so every kind has a way to say no. */
export const declineReply = (request: ServerRequest): Reply =>
  declines[request.method] ?? { error: { code: REFUSED, message: "This cannot be answered through Ally." } }
