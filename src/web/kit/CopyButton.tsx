import { Check, Copy } from "lucide-react"
import { type ReactNode, useState } from "react"
import { wordsHook } from "./words.ts"

const useWords = wordsHook({ en: { copy: "Copy", copied: "Copied" }, zh: { copy: "复制", copied: "已复制" } })

export const CopyButton = ({ text, label }: { readonly text: () => string; readonly label?: string }): ReactNode => {
  const [words, [copied, setCopied]] = [useWords(), useState(false)]
  const copy = async () => {
    await navigator.clipboard.writeText(text())
    setCopied(true)
    setTimeout(() => setCopied(false), 1500)
  }
  const name = copied ? words.copied : (label ?? words.copy)
  return (
    <button type="button" className="icon" onClick={copy} aria-label={name} title={name}>
      {copied ? <Check /> : <Copy />}
    </button>
  )
}

/** A command or link that is meant to be pasted. */
export const Copyable = ({ text }: { readonly text: string }): ReactNode => (
  <div className="copyable">
    <code>{text}</code>
    <CopyButton text={() => text} />
  </div>
)
