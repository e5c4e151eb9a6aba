/** Codex's requests to a person: which of them Ally can show, and how to decline the others. */
import * as Arr from "effect/Array"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import { ThreadId } from "../domain/ids.ts"
import { foldTyped } from "../domain/text.ts"
import type { Reply, ServerRequest } from "./CodexClient.ts"
import { type FileChange, maybe, REFUSED } from "./protocol.ts"

/** What Codex wants to do, exactly as it would do it. */
export type Approval =
  | { readonly kind: "command"; readonly command: string; readonly folder: string; readonly reason: string }
  | { readonly kind: "files"; readonly changes: ReadonlyArray<FileChange>; readonly reason: string }

/** A person may pick an option, or answer in their own words. */
export interface Question {
  readonly kind: "question"
  readonly id: string
  readonly question: string
  readonly options: ReadonlyArray<{ readonly label: string; readonly description: string }>
}

export type Ask = Approval | Question

/** Declining a question leaves it unanswered. */
export type Response = "accept" | "decline" | { readonly answer: string }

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

export const threadOfRequest = (request: ServerRequest): ThreadId | undefined =>
  Option.getOrUndefined(decodeParams(request.params))?.threadId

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
      return changes ? [{ kind: "files", changes, reason }] : []
    }
    case "item/tool/requestUserInput":
      return (Option.getOrUndefined(decodeQuestions(request.params))?.questions ?? []).map(
        ({ id, question, options }) => ({ kind: "question", id, question, options: options ?? [] }),
      )
    default:
      return []
  }
}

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

const decisionReply = (decision: Response): Reply => ({ result: { decision } })

export const replyOf = (asks: ReadonlyArray<Ask>, responses: ReadonlyArray<Response>): Reply => {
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
  "mcpServer/elicitation/request": { result: { action: "decline", content: null, _meta: null } },
}

/** An unanswered request hangs its turn, so every kind has a way to say no. */
export const declineReply = (request: ServerRequest): Reply =>
  declines[request.method] ?? { error: { code: REFUSED, message: "This cannot be answered through Ally." } }
