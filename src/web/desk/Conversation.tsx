import { CircleAlert, MessageSquare } from "lucide-react"
import { type ReactNode, useDeferredValue, useRef, useState } from "react"
import { oneLine, unmistakable } from "../../domain/text.ts"
import type { Thread } from "../../domain/thread.ts"
import type { DeskTurn } from "../../protocol/desk/conversation.ts"
import { isUnreachable } from "../kit/client.ts"
import { Empty, Failure, Loading, Problem } from "../kit/States.tsx"
import { wordsHook } from "../kit/words.ts"
import { refresh } from "./api.ts"
import { Composer, type SentMessage } from "./Composer.tsx"
import { useHistory } from "./history.ts"
import { historyKey, type Live, useLive } from "./live.ts"
import { ReadOnly } from "./ReadOnly.tsx"
import { RequestCard } from "./RequestCard.tsx"
import { Transcript, type TranscriptControls } from "./Transcript.tsx"
import { Answer, Prompt } from "./Turn.tsx"
import "./conversation.css"

const useWords = wordsHook({
  en: {
    nothing: "Nothing has been said yet",
    worksIn: (folder: string) => `Codex works in ${folder}`,
    unread: "Codex has not read this yet",
    activities: {
      thinking: "Thinking",
      writing: "Writing",
      running: "Running",
      editing: "Editing",
      searching: "Searching",
      usingTool: "Using a tool",
    },
    waitsHere: "Waiting for your answer",
    waitsElsewhere: "Codex is waiting for an answer. Take over to give it here.",
    lost: "Codex or the host stopped during the last turn, so it has no answer. Send your message again.",
    declined: (gist: string) =>
      `Codex asked for something that the desk cannot show${gist && ` (“${gist}”)`}, and was told no.`,
  },
  zh: {
    nothing: "还没有对话",
    worksIn: (folder) => `Codex 的工作目录：${folder}`,
    unread: "Codex 还没有读到这条消息",
    activities: {
      thinking: "正在思考",
      writing: "正在回答",
      running: "正在运行",
      editing: "正在修改",
      searching: "正在搜索",
      usingTool: "正在使用工具",
    },
    waitsHere: "等待你的答复",
    waitsElsewhere: "Codex 正在等待答复，接管后可在这里处理。",
    lost: "上一个回合进行中 Codex 或主机停止了，因此没有回答。请重新发送消息。",
    declined: (gist) => `Codex 提出了工作台无法显示的请求${gist && `（“${gist}”）`}，已被拒绝。`,
  },
})

/** The message that streams in, until the history holds it or its turn has ended there. */
const unstored = ({ turn: running, message }: Live, turns: ReadonlyArray<DeskTurn>): string => {
  if (message === null) return ""
  const turn = turns.findLast(({ id }) => id === message.turn)
  if (turn === undefined) return message.turn === running ? message.text : ""
  const stored = turn.entries.some(({ kind, text }) => kind === "answer" && text.startsWith(message.text))
  return stored || turn.status !== "inProgress" ? "" : message.text
}

const isStored = ({ messageId }: SentMessage, turns: ReadonlyArray<DeskTurn>): boolean =>
  turns.findLast(({ entries }) => entries.some((each) => each.kind === "prompt" && each.messageId === messageId)) !==
  undefined

/** Parsing a long answer again may take longer than its next words take to come. */
const Streaming = ({ text }: { readonly text: string }): ReactNode => <Answer text={useDeferredValue(text)} />

const Activity = ({ live: { activity, waiting, request } }: { readonly live: Live }): ReactNode => {
  const words = useWords()
  if (waiting) return request ? <span className="unseen">{words.waitsHere}</span> : <>{words.waitsElsewhere}</>
  return (
    <>
      <span className="pulse" />
      {words.activities[activity?.kind ?? "thinking"]}
      {activity?.detail && <code className="ellipsis">{unmistakable(oneLine(activity.detail, 200))}</code>}
    </>
  )
}

export const Conversation = ({ thread }: { readonly thread: Thread }): ReactNode => {
  const { handle } = thread
  const [words, live, history] = [useWords(), useLive(handle), useHistory(thread)]
  const [sent, setSent] = useState<ReadonlyArray<SentMessage>>([])
  const transcript = useRef<TranscriptControls>(null)

  const turns = history.data?.turns ?? []
  const [last, owned] = [turns.at(-1), thread.owner === "desk"]
  const running = live.turn ?? (last?.status === "inProgress" ? last.id : undefined)
  const [streaming, unread] = [unstored(live, turns), sent.filter((message) => !isStored(message, turns))]
  const onSent = (message: SentMessage): void => {
    setSent(message.steered ? [...unread, message] : [message])
    transcript.current?.toEnd()
    void refresh(historyKey(handle))
  }

  const pending = (steered: boolean): ReactNode =>
    unread
      .filter((message) => message.steered === steered)
      .map(({ messageId, text }) => <Prompt key={messageId} text={text} />)

  return (
    <>
      {history.data === undefined ? (
        <div className="scroll">
          {history.error ? <Failure error={history.error} retry={history.refetch} /> : <Loading />}
        </div>
      ) : (
        <Transcript ref={transcript} handle={handle} history={history.data}>
          {turns.length + unread.length === 0 && !running && (
            <Empty icon={MessageSquare} title={words.nothing}>
              <p>{words.worksIn(thread.workspace)}</p>
            </Empty>
          )}
          {pending(false)}
          {streaming !== "" && <Streaming text={streaming} />}
          {pending(true)}
          {unread.some(({ steered }) => steered) && <p className="facts unread">{words.unread}</p>}
          {owned &&
            live.mishaps.map((mishap, index) => (
              <p key={index} className="notice warning" role="alert">
                <CircleAlert />
                {mishap._tag === "TurnLost" ? words.lost : words.declined(mishap.gist)}
              </p>
            ))}
          {live.request && <RequestCard key={live.request.key} handle={handle} request={live.request} />}
          <p className="activity" role="status">
            {(running || live.waiting) && <Activity live={live} />}
          </p>
        </Transcript>
      )}
      <footer className="column dock">
        {history.data && !isUnreachable(history.error) && <Problem error={history.error} />}
        {owned && !thread.archived ? (
          <Composer handle={handle} running={running} onSent={onSent} />
        ) : (
          <ReadOnly thread={thread} />
        )}
      </footer>
    </>
  )
}
