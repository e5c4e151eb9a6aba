import { ChevronRight, CircleAlert, CircleStop, FilePen, Image, Search, Terminal, Wrench } from "lucide-react"
import { memo, type ReactNode } from "react"
import { unmistakable } from "../../domain/text.ts"
import type { DeskTurn, Entry } from "../../protocol/desk/conversation.ts"
import { CopyButton } from "../kit/CopyButton.tsx"
import { Markdown } from "../kit/Markdown.tsx"
import { wordsHook } from "../kit/words.ts"

const useWords = wordsHook({
  en: {
    you: "You:",
    codex: "Codex:",
    copy: "Copy the answer",
    images: (count: number) => (count === 1 ? "1 image" : `${count} images`),
    steps: (count: number) => (count === 1 ? "1 step" : `${count} steps`),
    interrupted: "This turn was stopped before it finished.",
    failed: "This turn failed.",
  },
  zh: {
    you: "你：",
    codex: "Codex：",
    copy: "复制回答",
    images: (count) => `${count} 张图片`,
    steps: (count) => `${count} 个步骤`,
    interrupted: "这个回合在完成前被中断。",
    failed: "这个回合失败了。",
  },
})

const stepIcons = { running: Terminal, editing: FilePen, searching: Search, usingTool: Wrench }

type Said = Extract<Entry, { readonly kind: "prompt" | "answer" }>
type Step = Exclude<Entry, Said>

/** Steps that follow each other fold into one line. */
const grouped = (entries: ReadonlyArray<Entry>): ReadonlyArray<Said | Array<Step>> => {
  const groups: Array<Said | Array<Step>> = []
  for (const entry of entries) {
    const last = groups.at(-1)
    if (entry.kind === "prompt" || entry.kind === "answer") groups.push(entry)
    else if (Array.isArray(last)) last.push(entry)
    else groups.push([entry])
  }
  return groups
}

const Steps = ({ steps }: { readonly steps: ReadonlyArray<Step> }): ReactNode => (
  <details className="steps">
    <summary>
      <ChevronRight />
      {useWords().steps(steps.length)}
    </summary>
    {steps.map(({ kind, text }, index) => {
      const Icon = stepIcons[kind]
      return (
        <p key={index}>
          <Icon />
          <code className="literal">{unmistakable(text)}</code>
        </p>
      )
    })}
  </details>
)

export const Prompt = ({ text, images = 0 }: { readonly text: string; readonly images?: number }): ReactNode => {
  const words = useWords()
  return (
    <div className="prompt">
      <span className="unseen">{words.you}</span>
      <p className="literal">{text}</p>
      {images > 0 && (
        <span className="facts">
          <Image />
          {words.images(images)}
        </span>
      )}
    </div>
  )
}

export const Answer = ({ text }: { readonly text: string }): ReactNode => (
  <div className="answer">
    <span className="unseen">{useWords().codex}</span>
    <Markdown text={text} />
  </div>
)

export const Turn = memo(({ turn: { entries, status, failure } }: { readonly turn: DeskTurn }): ReactNode => {
  const [words, last] = [useWords(), entries.at(-1)]
  return (
    <>
      {grouped(entries).map((group, index) => {
        if (Array.isArray(group)) return <Steps key={index} steps={group} />
        return group.kind === "prompt" ? <Prompt key={index} {...group} /> : <Answer key={index} text={group.text} />
      })}
      {status === "completed" && last?.kind === "answer" && <CopyButton label={words.copy} text={() => last.text} />}
      {status === "interrupted" && (
        <p className="notice">
          <CircleStop />
          {words.interrupted}
        </p>
      )}
      {status === "failed" && (
        <p className="notice danger">
          <CircleAlert />
          {`${words.failed}\n${failure}`.trim()}
        </p>
      )}
    </>
  )
})
