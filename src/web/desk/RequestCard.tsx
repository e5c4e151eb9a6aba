/** An approval or a question. What would be run or changed is shown whole. */
import { useMutation } from "@tanstack/react-query"
import { CircleHelp, ShieldQuestion } from "lucide-react"
import { type ReactNode, useEffect, useId, useState } from "react"
import type { Approval, FileChange, Response } from "../../domain/ask.ts"
import { unmistakable, unmistakablePath } from "../../domain/text.ts"
import type { OpenRequest } from "../../protocol/desk/conversation.ts"
import { run } from "../kit/client.ts"
import { Problem } from "../kit/States.tsx"
import { wordsHook } from "../kit/words.ts"
import { api } from "./api.ts"
import { isPlainEnter } from "./keys.ts"

const useWords = wordsHook({
  en: {
    titles: {
      command: "Codex asks to run a command",
      files: "Codex asks to change files",
      tool: "Codex asks to call a tool",
      question: "Codex has a question",
    },
    folder: (path: string) => `In ${path}`,
    changes: { add: "Add", delete: "Delete", update: "Change" },
    approve: "Approve",
    deny: "Deny",
    own: "Your own answer",
    answer: "Answer",
    skip: "Skip",
  },
  zh: {
    titles: {
      command: "Codex 请求运行命令",
      files: "Codex 请求修改文件",
      tool: "Codex 请求调用工具",
      question: "Codex 有一个问题",
    },
    folder: (path) => `目录：${path}`,
    changes: { add: "新增", delete: "删除", update: "修改" },
    approve: "批准",
    deny: "拒绝",
    own: "或用自己的话回答",
    answer: "回答",
    skip: "跳过",
  },
})

/** A request may appear where the last one's button was, and a double click must not approve it unread. */
const SETTLE_MILLIS = 500

const TONES: Record<string, string> = { "+": "add", "-": "delete", "@": "muted" }

/** Runs of added, removed and other lines. */
const Diff = ({ kind: { type }, diff }: FileChange): ReactNode => {
  const text = unmistakable(diff)
  if (text === "") return null
  const runs = type === "update" ? (text.match(/(?:\+[^\n]*\n?)+|(?:-[^\n]*\n?)+|[^\n]+\n?|\n/g) ?? []) : [text]
  const toneOf = (lines: string) => (type === "update" ? TONES[lines.charAt(0)] : type)
  return (
    <pre>
      {runs.map((lines, index) => (
        <span key={index} className={toneOf(lines)}>
          {lines}
        </span>
      ))}
    </pre>
  )
}

const Proposal = ({ ask }: { readonly ask: Approval }): ReactNode => {
  const words = useWords()
  return (
    <>
      {ask.reason !== "" && <p>{unmistakable(ask.reason)}</p>}
      {ask.kind === "command" ? (
        <figure>
          <figcaption>{words.folder(unmistakablePath(ask.folder))}</figcaption>
          <pre>{unmistakable(ask.command)}</pre>
        </figure>
      ) : ask.kind === "tool" ? (
        <figure>
          <figcaption>{unmistakablePath(`${ask.server} · ${ask.tool}`)}</figcaption>
          <pre>{unmistakable(ask.input)}</pre>
        </figure>
      ) : (
        ask.changes.map(({ kind, path, diff }, index) => (
          <figure key={index}>
            <figcaption>
              <b>{words.changes[kind.type]}</b>{" "}
              {unmistakablePath(kind.move_path ? `${path} → ${kind.move_path}` : path)}
            </figcaption>
            <Diff kind={kind} path={path} diff={diff} />
          </figure>
        ))
      )}
    </>
  )
}

export const RequestCard = ({ handle, request }: { handle: string; request: OpenRequest }): ReactNode => {
  const [words, heading, { key, ask }] = [useWords(), useId(), request]
  const [answer, setAnswer] = useState("")
  const [settled, setSettled] = useState(false)
  useEffect(() => {
    const timer = setTimeout(() => setSettled(true), SETTLE_MILLIS)
    return () => clearTimeout(timer)
  }, [])
  const decide = useMutation({
    mutationFn: (response: Response) =>
      run(api.conversation.decide({ path: { handle }, payload: { request: key, response } })),
  })
  const closed = !settled || decide.isPending || decide.isSuccess
  const gives = (response: Response) => ({ disabled: closed, onClick: () => decide.mutate(response) })
  const blank = answer.trim() === ""

  return (
    <section className="request panel stack" aria-labelledby={heading}>
      <h2 id={heading} className="row">
        {ask.kind === "question" ? <CircleHelp /> : <ShieldQuestion />}
        {words.titles[ask.kind]}
      </h2>
      {ask.kind === "question" ? (
        <>
          <p className="literal">{ask.question}</p>
          {ask.options.map(({ label, description }, index) => (
            <button key={index} className="option" {...gives({ answer: label })}>
              {label}
              {description !== label && <span className="muted">{description}</span>}
            </button>
          ))}
          <div className="row">
            <input
              aria-label={words.own}
              placeholder={words.own}
              value={answer}
              onChange={({ target }) => setAnswer(target.value)}
              onKeyDown={(event) => isPlainEnter(event) && !closed && !blank && decide.mutate({ answer })}
            />
            <button className="primary" {...gives({ answer })} disabled={closed || blank}>
              {words.answer}
            </button>
            <button {...gives("decline")}>{words.skip}</button>
          </div>
        </>
      ) : (
        <>
          <Proposal ask={ask} />
          <div className="row">
            <button className="primary" {...gives("accept")}>
              {words.approve}
            </button>
            <button {...gives("decline")}>{words.deny}</button>
          </div>
        </>
      )}
      <Problem error={decide.error} />
    </section>
  )
}
