import { Archive, Pencil, SquareTerminal } from "lucide-react"
import { type ReactNode, useState } from "react"
import { Redirect } from "wouter"
import { continueCommand, type Thread } from "../../domain/thread.ts"
import { run } from "../kit/client.ts"
import { Copyable } from "../kit/CopyButton.tsx"
import { Dialog, field } from "../kit/Dialog.tsx"
import { Page } from "../kit/Shell.tsx"
import { Loaded } from "../kit/States.tsx"
import { wordsHook } from "../kit/words.ts"
import { api } from "./api.ts"
import { Conversation } from "./Conversation.tsx"
import { useSetArchived } from "./ReadOnly.tsx"
import { Owner, ThreadFacts, useThreadWords } from "./ThreadFacts.tsx"
import { remember, useThread } from "./threads.ts"

const useWords = wordsHook({
  en: {
    terminal: "Continue in the terminal",
    moves: "The terminal becomes this thread's owner when the command runs.",
    rename: "Rename",
    title: "Title",
    save: "Save",
    archive: "Archive",
    archiving: "It leaves the lists, and no chat can write to it until you unarchive it. Nothing is deleted.",
  },
  zh: {
    terminal: "在终端继续",
    moves: "运行这条命令后，终端将成为该会话的写入方。",
    rename: "重命名",
    title: "标题",
    save: "保存",
    archive: "归档",
    archiving: "它将从列表中隐藏，取消归档前任何聊天都无法写入。不会删除任何内容。",
  },
})

const tools = { terminal: SquareTerminal, rename: Pencil, archive: Archive }

const Tools = ({ thread }: { readonly thread: Thread }): ReactNode => {
  const [words, [shown, setShown]] = [useWords(), useState<keyof typeof tools>()]
  const archiving = useSetArchived(thread.handle)
  const rename = (form: FormData): Promise<void> =>
    run(api.threads.rename({ path: { handle: thread.handle }, payload: { title: field(form, "title") } })).then(
      remember,
    )
  const dialog = { title: shown ? words[shown] : "", onClose: () => setShown(undefined) }
  return (
    <>
      {(thread.archived ? (["rename"] as const) : (["terminal", "rename", "archive"] as const)).map((tool) => {
        const [Icon, name] = [tools[tool], words[tool]]
        return (
          <button key={tool} className="icon" aria-label={name} title={name} onClick={() => setShown(tool)}>
            <Icon />
          </button>
        )
      })}
      {shown === "terminal" && (
        <Dialog {...dialog}>
          <Copyable text={continueCommand(thread)} />
          <p className="muted">{words.moves}</p>
        </Dialog>
      )}
      {shown === "rename" && (
        <Dialog {...dialog} action={{ label: words.save, run: rename }}>
          <label className="field">
            {words.title}
            <input
              name="title"
              defaultValue={thread.title}
              autoComplete="off"
              onFocus={({ target }) => target.select()}
            />
          </label>
        </Dialog>
      )}
      {shown === "archive" && (
        <Dialog {...dialog} action={{ label: words.archive, run: () => archiving.mutateAsync(true) }}>
          <p>{words.archiving}</p>
        </Dialog>
      )}
    </>
  )
}

export default function ThreadPage({ handle }: { readonly handle: string }): ReactNode {
  const [{ untitled }, query] = [useThreadWords(), useThread(handle)]
  const found = query.data
  // A handle may have been typed in any case or width.
  if (found && found.handle !== handle) return <Redirect replace href={`/threads/${found.handle}`} />
  const head = found && {
    title: found.title || untitled,
    back: `/assistants/${found.assistant}`,
    actions: <Tools thread={found} />,
    facts: (
      <>
        <Owner owner={found.owner} />
        <ThreadFacts thread={found} />
      </>
    ),
  }
  return (
    <Page title={handle} {...head}>
      <Loaded query={query}>{(thread) => <Conversation thread={thread} />}</Loaded>
    </Page>
  )
}
