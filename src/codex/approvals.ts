/** Codex's requests to a person: which of them Ally can show, and how to decline the others. */
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import { ThreadId } from "../domain/ids.ts"
import type { Reply, ServerRequest } from "./CodexClient.ts"
import { type FileChange, REFUSED } from "./protocol.ts"

/** What Codex wants to do, exactly as it would do it. */
export type Approval =
  | { readonly kind: "command"; readonly command: string; readonly folder: string; readonly reason: string }
  | { readonly kind: "files"; readonly changes: ReadonlyArray<FileChange>; readonly reason: string }

export type Decision = "accept" | "decline"

const maybeText = Schema.optional(Schema.NullOr(Schema.String))

const decodeParams = Schema.decodeUnknownOption(
  Schema.Struct({
    threadId: ThreadId,
    itemId: maybeText,
    command: maybeText,
    cwd: maybeText,
    reason: maybeText,
  }),
)

export const threadOfRequest = (request: ServerRequest): ThreadId | undefined =>
  Option.getOrUndefined(decodeParams(request.params))?.threadId

/** Nothing when the request cannot be shown whole, since nobody should approve what they cannot see. */
export const approvalOf = (
  request: ServerRequest,
  changesOf: (itemId: string) => ReadonlyArray<FileChange> | undefined,
): Approval | undefined => {
  const params = Option.getOrUndefined(decodeParams(request.params))
  const reason = params?.reason ?? ""
  if (request.method === "item/commandExecution/requestApproval" && params?.command) {
    return { kind: "command", command: params.command, folder: params.cwd ?? "", reason }
  }
  const changes = request.method === "item/fileChange/requestApproval" ? changesOf(params?.itemId ?? "") : undefined
  return changes && { kind: "files", changes, reason }
}

export const decisionReply = (decision: Decision): Reply => ({ result: { decision } })

const declines: Readonly<Record<string, Reply>> = {
  "item/commandExecution/requestApproval": decisionReply("decline"),
  "item/fileChange/requestApproval": decisionReply("decline"),
  "item/tool/requestUserInput": { result: { answers: {} } },
  "item/permissions/requestApproval": { result: { permissions: {}, scope: "turn" } },
  "mcpServer/elicitation/request": { result: { action: "decline", content: null, _meta: null } },
}

/** An unanswered request hangs its turn, so every kind has a way to say no. */
export const declineReply = (request: ServerRequest): Reply =>
  declines[request.method] ?? { error: { code: REFUSED, message: "This cannot be answered from a chat." } }
