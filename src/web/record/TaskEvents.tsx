import { Clock, Eye, Scissors } from "lucide-react"
import { memo, type ReactNode } from "react"
import { STALE_AFTER_MILLIS } from "../../domain/taskSummary.ts"
import type { Task, TaskEvent } from "../../protocol/reads.ts"
import { Ago } from "../kit/Ago.tsx"
import { CopyButton } from "../kit/CopyButton.tsx"
import { Markdown } from "../kit/Markdown.tsx"
import type { Paging } from "../kit/paging.ts"
import { wordsHook } from "../kit/words.ts"
import { VirtualRows } from "./VirtualRows.tsx"

const STALE_MINUTES = STALE_AFTER_MILLIS / 60_000

const useWords = wordsHook({
  en: {
    turns: "Turns",
    turn: (turn: number) => `Turn ${turn}`,
    kinds: { prompt: "Prompt", answer: "Codex", interrupt: "Interrupted" },
    skewed: "by a clock that was off",
    cut: "Cut here: the text was too long to keep.",
    partial: "You see only what was shared. The task may have other turns.",
    working: "No answer yet. It appears here when the turn ends.",
    stale: `Nothing has come for over ${STALE_MINUTES} minutes. The turn may have ended unrecorded, or the device may be offline.`,
  },
  zh: {
    turns: "对话轮次",
    turn: (turn: number) => `第 ${turn} 轮`,
    kinds: { prompt: "提问", answer: "Codex", interrupt: "已中断" },
    skewed: "设备时钟不准",
    cut: "文字过长，此后的部分未保存。",
    partial: "这里只显示已共享的内容，该任务可能还有其他轮次。",
    working: "还没有回答，本轮结束后会显示在这里。",
    stale: `已超过 ${STALE_MINUTES} 分钟没有新内容。本轮可能已结束但未被记录，也可能是设备离线。`,
  },
})

export const useKindWords = (): Record<TaskEvent["kind"], string> => useWords().kinds

const Event = memo(({ kind, turn, text, cut, occurredAt, clockSkewed }: TaskEvent): ReactNode => {
  const words = useWords()
  return (
    <article className={kind}>
      <header className="facts">
        <strong>{words.kinds[kind]}</strong>
        {kind === "prompt" && <span>{words.turn(turn)}</span>}
        <Ago time={occurredAt} />
        {clockSkewed && <span>{words.skewed}</span>}
        {text && <CopyButton text={() => text} />}
      </header>
      {kind === "answer" ? <Markdown text={text} /> : text && <div className="literal">{text}</div>}
      {cut && (
        <p className="notice warning">
          <Scissors />
          {words.cut}
        </p>
      )}
    </article>
  )
})

interface TaskEventsProps extends Paging {
  readonly events: ReadonlyArray<TaskEvent>
  readonly state: Task["state"]
  /** The reader is a team, which is never told how much was left unshared. */
  readonly partial?: boolean
}

export const TaskEvents = ({ events, state, partial, loadMore }: TaskEventsProps): ReactNode => {
  const words = useWords()
  const unanswered = !loadMore && (state === "working" || state === "stale") && state
  return (
    <VirtualRows
      label={words.turns}
      rows={events}
      keyOf={({ id }) => id}
      usualHeight={140}
      loadMore={loadMore}
      followsEnd
    >
      {(event) => (
        <div className="column event">
          {partial && event === events[0] && (
            <p className="notice">
              <Eye />
              {words.partial}
            </p>
          )}
          <Event {...event} />
          {unanswered && event === events.at(-1) && (
            <p className={unanswered === "stale" ? "notice warning" : "notice accent"}>
              <Clock />
              {words[unanswered]}
            </p>
          )}
        </div>
      )}
    </VirtualRows>
  )
}
