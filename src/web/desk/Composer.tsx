import { useMutation } from "@tanstack/react-query"
import { ArrowUp, Square } from "lucide-react"
import { type ReactNode, useLayoutEffect, useRef } from "react"
import type { TurnId } from "../../domain/ids.ts"
import { run } from "../kit/client.ts"
import { Problem } from "../kit/States.tsx"
import { wordsHook } from "../kit/words.ts"
import { api } from "./api.ts"
import { useDraft } from "./draft.ts"
import { isPlainEnter } from "./keys.ts"
import { useTakeOver } from "./TakeOver.tsx"
import { isRefusal, remember } from "./threads.ts"

const useWords = wordsHook({
  en: {
    message: "Message",
    idle: "Message Codex",
    steer: "Add to the running turn",
    send: "Send",
    stop: "Stop",
    takeOver: "Take over",
    tooLong: (limit: number) => `A message can have at most ${limit.toLocaleString("en")} characters.`,
  },
  zh: {
    message: "消息",
    idle: "给 Codex 发消息",
    steer: "补充到正在进行的回合",
    send: "发送",
    stop: "停止",
    takeOver: "接管",
    tooLong: (limit) => `一条消息最多 ${limit.toLocaleString("zh")} 个字符。`,
  },
})

const LONGEST = 1_000_000

export interface SentMessage {
  readonly messageId: string
  readonly text: string
  readonly steered: boolean
}

interface ComposerProps {
  readonly handle: string
  readonly running: TurnId | undefined
  readonly onSent: (message: SentMessage) => void
}

/** A touch keyboard has no Shift+Enter, and would cover the conversation as it opens. */
const hasKeys = (): boolean => !matchMedia("(pointer: coarse)").matches

export const Composer = ({ handle, running, onSent }: ComposerProps): ReactNode => {
  const [words, [draft, setDraft], path] = [useWords(), useDraft(handle), { handle }]
  const field = useRef<HTMLTextAreaElement>(null)
  const send = useMutation({
    mutationFn: (payload: { text: string; messageId: string; retry: boolean }) =>
      run(api.conversation.send({ path, payload })),
    onSuccess: ({ steered }, { text, messageId }) => {
      // What was typed in the meantime stays.
      setDraft((now) => ({ text: now.text.startsWith(text) ? now.text.slice(text.length) : now.text }))
      onSent({ messageId, text, steered })
    },
    // The writer has been warned, so the next try is a new message.
    onError: (error) => isRefusal(error, "MaybeTaken") && setDraft(({ text }) => ({ text })),
  })
  const stop = useMutation({ mutationFn: (turn: TurnId) => run(api.conversation.stop({ path, payload: { turn } })) })
  const { attempt, outcome } = useTakeOver((thread) => (remember(thread), send.reset()))

  useLayoutEffect(() => {
    field.current?.style.removeProperty("height")
    if (draft.text !== "") field.current?.style.setProperty("height", `${field.current.scrollHeight}px`)
  }, [draft.text])

  const tooLong = draft.text.length > LONGEST
  const ready = draft.text.trim() !== "" && !tooLong && !send.isPending
  const submit = (): void => {
    if (!ready) return
    const { text, tried } = draft
    const message = tried?.text === text ? tried : { text, messageId: crypto.randomUUID() }
    setDraft(() => ({ text, tried: message }))
    stop.reset()
    send.mutate({ ...message, retry: message === tried })
    field.current?.focus()
  }

  return (
    <>
      <Problem error={send.error ?? (isRefusal(stop.error, "NoRunningTurn") ? null : stop.error)} />
      {isRefusal(send.error, "HeldByAnotherProcess") && (
        <button onClick={() => attempt.mutate(handle)}>{words.takeOver}</button>
      )}
      {outcome}
      {tooLong && <p className="notice danger">{words.tooLong(LONGEST)}</p>}
      <div className="composer">
        <textarea
          ref={field}
          rows={1}
          autoFocus={hasKeys()}
          aria-label={words.message}
          placeholder={running ? words.steer : words.idle}
          value={draft.text}
          onChange={({ target: { value } }) =>
            setDraft((now) => (value === "" ? { text: "" } : { ...now, text: value }))
          }
          onKeyDown={(event) => isPlainEnter(event) && hasKeys() && (event.preventDefault(), submit())}
        />
        {running && (
          <button disabled={stop.isPending} onClick={() => stop.mutate(running)}>
            <Square />
            {words.stop}
          </button>
        )}
        <button className="primary send" disabled={!ready} onClick={submit} aria-label={words.send} title={words.send}>
          <ArrowUp />
        </button>
      </div>
    </>
  )
}
