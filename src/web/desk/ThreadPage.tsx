import { Archive, Pencil, SquareTerminal } from "lucide-react"
import type { ReactNode } from "react"
import { Redirect } from "wouter"
import { continueCommand, type Thread } from "../../domain/thread.ts"
import { run } from "../kit/client.ts"
import { Copyable } from "../kit/CopyButton.tsx"
import { Dialog } from "../kit/Dialog.tsx"
import { Field, field } from "../kit/Field.tsx"
import { Confirm, Opener } from "../kit/Opener.tsx"
import { Page } from "../kit/Page.tsx"
import { Loaded } from "../kit/States.tsx"
import { wordsHook } from "../kit/words.ts"
import { api } from "./api.ts"
import { Conversation } from "./Conversation.tsx"
import { Owner, ThreadFacts, useThreadWords } from "./ThreadFacts.tsx"
import { remember, useSetArchived, useThread } from "./threads.ts"

const useWords = wordsHook({
  en: {
    terminal: "Continue in the terminal",
    moves: "The terminal becomes this thread's owner when the command runs.",
    rename: "Rename",
    title: "Title",
    save: "Save",
    archive: "Archive",
    archiveTitle: "Archive this thread?",
    archiving: "It leaves the lists, and no chat can write to it until you unarchive it. Nothing is deleted.",
  },
  zh: {
    terminal: "在终端继续",
    moves: "运行这条命令后，终端将成为该会话的写入方。",
    rename: "重命名",
    title: "标题",
    save: "保存",
    archive: "归档",
    archiveTitle: "归档此会话？",
    archiving: "它将从列表中隐藏，取消归档前任何聊天都无法写入。不会删除任何内容。",
  },
})

const Tools = ({ thread }: { readonly thread: Thread }): ReactNode => {
  const [words, archiving] = [useWords(), useSetArchived(thread.handle)]
  const rename = (form: FormData): Promise<void> =>
    run(api.threads.rename({ path: { handle: thread.handle }, payload: { title: field(form, "title") } })).then(
      remember,
    )
  return (
    <>
      {!thread.archived && (
        <Opener label={words.terminal} icon={SquareTerminal} className="icon">
          {(close) => (
            <Dialog title={words.terminal} onClose={close}>
              <Copyable text={continueCommand(thread)} />
              <p className="muted">{words.moves}</p>
            </Dialog>
          )}
        </Opener>
      )}
      <Opener label={words.rename} icon={Pencil} className="icon">
        {(close) => (
          <Dialog title={words.rename} onClose={close} action={{ label: words.save, run: rename }}>
            <Field
              label={words.title}
              name="title"
              defaultValue={thread.title}
              onFocus={({ target }) => target.select()}
            />
          </Dialog>
        )}
      </Opener>
      {!thread.archived && (
        <Confirm
          verb={words.archive}
          title={words.archiveTitle}
          icon={Archive}
          className="icon"
          run={() => archiving.mutateAsync(true)}
        >
          {words.archiving}
        </Confirm>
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
