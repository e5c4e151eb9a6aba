/** Where Ally would otherwise have to guess: which workspace, which thread to continue, which to attach. */
import { useMutation, useQuery } from "@tanstack/react-query"
import { type ReactNode, useState } from "react"
import type { Thread, UnattachedThread } from "../../domain/thread.ts"
import { Ago } from "../kit/Ago.tsx"
import { run } from "../kit/client.ts"
import { Dialog } from "../kit/Dialog.tsx"
import { Loaded, Problem } from "../kit/States.tsx"
import { wordsHook } from "../kit/words.ts"
import { api } from "./api.ts"
import { Rows } from "./Rows.tsx"
import { Folder, ThreadSummary, useThreadWords } from "./ThreadFacts.tsx"
import { handleOf, open } from "./threads.ts"
import { useFilter } from "./useFilter.tsx"

const useWords = wordsHook({
  en: {
    whichWorkspace: "Where should the new thread work?",
    whichThread: "Continue which thread?",
    takesOver: "The desk becomes its owner. A running turn goes on.",
    attach: "Attach an existing thread",
    attaches: "These were begun without Ally in this assistant's workspaces. Attaching gives one a handle.",
    nothingToAttach: "Every thread in this assistant's Codex home and workspaces has a handle.",
    attachAll: (count: number) => `Attach all ${count}`,
  },
  zh: {
    whichWorkspace: "新会话在哪个工作区进行？",
    whichThread: "继续哪个会话？",
    takesOver: "工作台将成为它的写入方，正在进行的回合不受影响。",
    attach: "纳管已有会话",
    attaches: "这些会话位于该助手的工作区，但不是通过 Ally 创建的。纳管后会得到一个编号。",
    nothingToAttach: "该助手的 Codex 目录和工作区里，所有会话都已有编号。",
    attachAll: (count) => `全部纳管（${count}）`,
  },
})

interface PickerProps<A> {
  readonly choices: ReadonlyArray<A>
  readonly onPick: (choice: string) => void
  readonly onClose: () => void
}

export const WorkspacePicker = ({ choices, onPick, onClose }: PickerProps<string>): ReactNode => (
  <Dialog title={useWords().whichWorkspace} onClose={onClose}>
    <div className="panel picker">
      {choices.map((path) => (
        <button key={path} type="button" className="item" onClick={() => onPick(path)}>
          <span className="thread-summary">
            <span className="title">
              <Folder path={path} />
            </span>
            <span className="facts">{path}</span>
          </span>
        </button>
      ))}
    </div>
  </Dialog>
)

export const ThreadPicker = ({ choices, onPick, onClose }: PickerProps<Thread>): ReactNode => {
  const [words, { matches, noMatch, field }] = [useWords(), useFilter(choices, ...useState(""))]
  return (
    <Dialog title={words.whichThread} onClose={onClose}>
      <p className="muted">{words.takesOver}</p>
      {field}
      <div className="panel picker">
        {noMatch || (
          <Rows label={words.whichThread} rows={matches} keyOf={handleOf}>
            {(thread) => (
              <button type="button" className="item" onClick={() => onPick(thread.handle)}>
                <ThreadSummary thread={thread} />
              </button>
            )}
          </Rows>
        )}
      </div>
    </Dialog>
  )
}

const codexIdOf = ({ codexId }: UnattachedThread): string => codexId

export const AttachPicker = (props: { readonly assistant: string; readonly onClose: () => void }): ReactNode => {
  const [words, { untitled }, path] = [useWords(), useThreadWords(), { assistant: props.assistant }]
  const candidates = useQuery({
    queryKey: ["unattached", props.assistant],
    queryFn: () => run(api.threads.unattached({ path })),
    gcTime: 0,
  })
  const attach = useMutation({
    mutationFn: (reference: string) => run(api.threads.attach({ path, payload: { reference } })),
    onSuccess: open,
  })
  const count = candidates.data?.length ?? 0
  const all = { label: words.attachAll(count), run: () => run(api.threads.attachAll({ path })) }
  const choice = ({ codexId, title, workspace, lastActiveAt }: UnattachedThread): ReactNode => (
    <button type="button" className="item" disabled={attach.isPending} onClick={() => attach.mutate(codexId)}>
      <span className="thread-summary">
        <span className="title ellipsis">{title || untitled}</span>
        <span className="facts">
          <Folder path={workspace} />
          <Ago time={lastActiveAt} />
        </span>
      </span>
    </button>
  )
  return (
    <Dialog title={words.attach} onClose={props.onClose} action={count > 1 ? all : undefined}>
      <Loaded query={candidates}>
        {(rows) => (
          <>
            <p className="muted">{count === 0 ? words.nothingToAttach : words.attaches}</p>
            {count > 0 && (
              <div className="panel picker">
                <Rows label={words.attach} rows={rows} keyOf={codexIdOf}>
                  {choice}
                </Rows>
              </div>
            )}
          </>
        )}
      </Loaded>
      <Problem error={attach.error} />
    </Dialog>
  )
}
