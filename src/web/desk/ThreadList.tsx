import { useMutation } from "@tanstack/react-query"
import { Link2, MessagesSquare, Play, Plus } from "lucide-react"
import { type ReactNode, useMemo, useState } from "react"
import { Link } from "wouter"
import { run } from "../kit/client.ts"
import { Empty, Problem } from "../kit/States.tsx"
import { useParam } from "../kit/useParam.ts"
import { wordsHook } from "../kit/words.ts"
import { api, useAssistants } from "./api.ts"
import { AttachPicker, ThreadPicker, WorkspacePicker } from "./Pickers.tsx"
import { Rows } from "./Rows.tsx"
import { useTakeOver } from "./TakeOver.tsx"
import { ThreadSummary } from "./ThreadFacts.tsx"
import { handleOf, isRefusal, type Listing, open } from "./threads.ts"
import { useFilter } from "./useFilter.tsx"

const useWords = wordsHook({
  en: {
    threads: "Threads",
    create: "New Thread",
    resume: "Continue Thread",
    attach: "Attach Existing Thread",
    archived: (count: number) => `Show archived (${count})`,
    none: "No threads yet",
    how: "Start one here, in a terminal or in Feishu. It follows you between all three.",
    unattached: (count: number) =>
      count === 1
        ? "1 thread begun without Ally has no handle."
        : `${count} threads begun without Ally have no handle.`,
  },
  zh: {
    threads: "会话",
    create: "新建会话",
    resume: "继续会话",
    attach: "纳管已有会话",
    archived: (count) => `显示已归档（${count}）`,
    none: "还没有会话",
    how: "可以在这里、终端或飞书里新建，之后在三处之间随时接续。",
    unattached: (count) => `有 ${count} 个会话不是通过 Ally 创建的，还没有编号。`,
  },
})

interface ListProps {
  readonly assistant: string
  readonly listing: Listing
}

export const ThreadList = ({ assistant, listing }: ListProps): ReactNode => {
  const [words, path] = [useWords(), { assistant }]
  const workspaces = useAssistants().data?.find(({ name }) => name === assistant)?.workspaces ?? []
  const [picking, setPicking] = useState<"workspace" | "thread" | "unattached">()
  const [[typed, setTyped], [archivedToo, setArchivedToo]] = [useParam("q"), useParam("archived")]
  const withArchived = archivedToo !== ""
  const inUse = useMemo(() => listing.threads.filter(({ archived }) => !archived), [listing.threads])
  const [shown, archived] = [withArchived ? listing.threads : inUse, listing.threads.length - inUse.length]
  const { matches, noMatch, field } = useFilter(shown, typed, (text) => setTyped(text, true))

  const { attempt, outcome } = useTakeOver(open)
  const create = useMutation({
    mutationFn: (workspace: string | undefined) => run(api.threads.create({ path, payload: { workspace } })),
    onSuccess: open,
  })
  const resume = useMutation({
    mutationFn: () => run(api.threads.only({ path })),
    onSuccess: ({ handle }) => attempt.mutate(handle),
    onError: (error) => isRefusal(error, "AmbiguousCandidates") && setPicking("thread"),
  })
  // Not while it only asks which thread: a disabled button loses the focus that the picker gives back.
  const busy = create.isPending || attempt.isPending
  const close = (): void => setPicking(undefined)

  return (
    <>
      <div className="toolbar stack">
        <div className="row">
          <button
            className="primary"
            disabled={busy || workspaces.length === 0}
            onClick={() => (workspaces.length > 1 ? setPicking("workspace") : create.mutate(undefined))}
          >
            <Plus />
            {words.create}
          </button>
          <button disabled={busy || inUse.length === 0} onClick={() => resume.isPending || resume.mutate()}>
            <Play />
            {words.resume}
          </button>
          <button onClick={() => setPicking("unattached")}>
            <Link2 />
            {words.attach}
          </button>
          {listing.unattached > 0 && <span className="facts">{words.unattached(listing.unattached)}</span>}
        </div>
        <Problem error={create.error} />
        {!isRefusal(resume.error, "AmbiguousCandidates") && <Problem error={resume.error} />}
        {outcome}
        {listing.threads.length > 0 && (
          <div className="row list-head">
            <h2 className="grow">
              {words.threads} <span className="muted">{shown.length}</span>
            </h2>
            {archived > 0 && (
              <label className="facts">
                <input
                  type="checkbox"
                  checked={withArchived}
                  onChange={() => setArchivedToo(withArchived ? "" : "1", true)}
                />
                {words.archived(archived)}
              </label>
            )}
            {field}
          </div>
        )}
      </div>
      {shown.length === 0 ? (
        <Empty icon={MessagesSquare} title={words.none}>
          <p>{words.how}</p>
        </Empty>
      ) : (
        noMatch || (
          <Rows place={assistant} label={words.threads} rows={matches} keyOf={handleOf}>
            {(thread) => (
              <Link className="item" href={`/threads/${thread.handle}`}>
                <ThreadSummary thread={thread} />
              </Link>
            )}
          </Rows>
        )
      )}
      {picking === "workspace" && (
        <WorkspacePicker choices={workspaces} onClose={close} onPick={(chosen) => (close(), create.mutate(chosen))} />
      )}
      {picking === "thread" && (
        <ThreadPicker choices={inUse} onClose={close} onPick={(chosen) => (close(), attempt.mutate(chosen))} />
      )}
      {picking === "unattached" && <AttachPicker assistant={assistant} onClose={close} />}
    </>
  )
}
