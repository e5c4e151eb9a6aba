import type { ReactNode } from "react"

/** One of Ally's own sentences, in which backticks mark a command. */
export const Sentence = ({ children }: { readonly children: string }): ReactNode => (
  <span>{children.split(/`(ally [^`]*)`/).map((part, at) => (at % 2 ? <code key={at}>{part}</code> : part))}</span>
)
