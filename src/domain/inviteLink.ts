import * as Redacted from "effect/Redacted"
import { foldTyped, foldWidth } from "./text.ts"

/** The code follows `#`, which a browser never sends, so no log of URLs has it. */
export const inviteLink = (server: string, code: Redacted.Redacted): string =>
  `${server}/invite#${Redacted.value(code)}`

export interface TypedInvite {
  /** As typed. A bare code names no server. */
  readonly server: string | undefined
  readonly code: Redacted.Redacted
}

/** A link or a bare code, with whatever quotes or full stop a chat put around it. */
export const typedInvite = (typed: string): TypedInvite => {
  const text = foldWidth(typed).replace(/^[\s`"'<“]+|(?<![\s`"'>”.,。])[\s`"'>”.,。]+$/g, "")
  const [, server, code = text] = /^(.+?)\/invite\/?#(.*)$/i.exec(text) ?? []
  return { server, code: Redacted.make(foldTyped(code).slice(0, 100)) }
}
