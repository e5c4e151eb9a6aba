/** What is being written in a thread. The browser keeps it until Codex has taken it. */
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import { useRef, useState } from "react"

const Draft = Schema.Struct({
  text: Schema.String,
  /** The last try that was not confirmed. The same text goes out under the same id, so Codex gets it once. */
  tried: Schema.optional(Schema.Struct({ text: Schema.String, messageId: Schema.UUID })),
})
export type Draft = typeof Draft.Type

const decode = Schema.decodeUnknownOption(Schema.parseJson(Draft))

const store = (key: string, draft: Draft): void => {
  try {
    if (draft.text === "") localStorage.removeItem(key)
    else localStorage.setItem(key, JSON.stringify(draft))
  } catch {
    // With the browser's storage full, the draft lasts as long as the page.
  }
}

export const useDraft = (handle: string): readonly [Draft, (change: (draft: Draft) => Draft) => void] => {
  const key = `draft:${handle}`
  const [draft, show] = useState(() => Option.getOrElse(decode(localStorage.getItem(key)), (): Draft => ({ text: "" })))
  // Also outside React's state, since a send may be confirmed after its composer has left the screen.
  const latest = useRef(draft)
  const update = (change: (draft: Draft) => Draft): void => {
    latest.current = change(latest.current)
    store(key, latest.current)
    show(latest.current)
  }
  return [draft, update]
}
