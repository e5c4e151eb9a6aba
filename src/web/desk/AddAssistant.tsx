import { Plus } from "lucide-react"
import { type ReactNode, useState } from "react"
import { createPortal } from "react-dom"
import { useLocation } from "wouter"
import { run } from "../kit/client.ts"
import { Dialog, field } from "../kit/Dialog.tsx"
import { wordsHook } from "../kit/words.ts"
import { api, queries, STORED } from "./api.ts"

const useWords = wordsHook({
  en: {
    add: "Add assistant",
    about: "An assistant has its own Codex home, which starts from your settings, and its own login and bot.",
    name: "Name",
    workspace: "Folder that it works in",
  },
  zh: {
    add: "添加助手",
    about: "每个助手有自己的 Codex 目录（以你的设置为起点）、登录和机器人。",
    name: "名字",
    workspace: "工作目录",
  },
})

export const AddAssistant = ({ className }: { readonly className: string }): ReactNode => {
  const [words, [open, setOpen], [, go]] = [useWords(), useState(false), useLocation()]
  const add = async (form: FormData) => {
    const payload = { name: field(form, "name"), workspace: field(form, "workspace") }
    const { name } = await run(api.assistants.add({ payload }))
    await queries.invalidateQueries({ queryKey: [STORED] })
    go(`/assistants/${name}`)
  }
  const dialog = (
    <Dialog title={words.add} onClose={() => setOpen(false)} action={{ label: words.add, run: add }}>
      <p className="muted">{words.about}</p>
      <label className="field">
        {words.name}
        <input name="name" required spellCheck={false} />
      </label>
      <label className="field">
        {words.workspace}
        <input name="workspace" required placeholder="~/my-project" spellCheck={false} />
      </label>
    </Dialog>
  )
  return (
    <>
      <button className={className} onClick={() => setOpen(true)}>
        <Plus />
        {words.add}
      </button>
      {/* A phone hides the sidebar, and would hide a dialog inside it. */}
      {open && createPortal(dialog, document.body)}
    </>
  )
}
