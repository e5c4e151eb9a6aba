import { Plus } from "lucide-react"
import type { ReactNode } from "react"
import { navigate } from "wouter/use-browser-location"
import { run } from "../kit/client.ts"
import { Field, field } from "../kit/Field.tsx"
import { Confirm } from "../kit/Opener.tsx"
import { wordsHook } from "../kit/words.ts"
import { api, queries, STORED } from "./api.ts"
import { FolderField } from "./FolderField.tsx"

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

const add = async (form: FormData): Promise<void> => {
  const { name } = await run(
    api.assistants.add({ payload: { name: field(form, "name"), workspace: field(form, "folder") } }),
  )
  await queries.invalidateQueries({ queryKey: [STORED] })
  navigate(`/assistants/${name}`)
}

export const AddAssistant = ({ className }: { readonly className: string }): ReactNode => {
  const words = useWords()
  return (
    <Confirm verb={words.add} title={words.add} icon={Plus} className={className} run={add}>
      <p className="muted">{words.about}</p>
      <Field label={words.name} name="name" autoCapitalize="none" />
      <FolderField label={words.workspace} />
    </Confirm>
  )
}
