/** Stops the capture of a project, a task or any folder, and starts it again. */
import type { ReactNode } from "react"
import type { ExclusionSubject } from "../../../protocol/desk/record.ts"
import { run } from "../../kit/client.ts"
import { field } from "../../kit/Field.tsx"
import { Confirm } from "../../kit/Opener.tsx"
import { wordsHook } from "../../kit/words.ts"
import { api } from "../api.ts"
import { FolderField } from "../FolderField.tsx"

const useWords = wordsHook({
  en: {
    verbs: { exclude: "Exclude", include: "Include" },
    titles: { exclude: (name: string) => `Exclude “${name}”?`, include: (name: string) => `Include “${name}” again?` },
    effects: {
      exclude:
        "Nothing more of it will be captured, and what still waits is not sent. What was uploaded or shared stays.",
      include:
        "Its later turns will be captured again, and go where they did before. Nothing from in between comes back.",
    },
    anyFolder: "Exclude a folder",
    folder: "Folder",
  },
  zh: {
    verbs: { exclude: "排除", include: "恢复记录" },
    titles: { exclude: (name) => `排除“${name}”？`, include: (name) => `恢复记录“${name}”？` },
    effects: {
      exclude: "此后不再记录它的任何内容，待发送的内容也不再发送。已上传或已共享的内容保持不变。",
      include: "此后的轮次会重新被记录，并按原来的去向发送。排除期间的内容不会补回。",
    },
    anyFolder: "排除目录",
    folder: "目录",
  },
})

const setExcluded = (subject: ExclusionSubject, excluded: boolean): Promise<void> =>
  run(api.record.setExcluded({ payload: { subject, excluded } }))

interface ExclusionProps {
  readonly name: string
  readonly subject: ExclusionSubject
  readonly excluded: boolean
}

export const Exclusion = ({ name, subject, excluded }: ExclusionProps): ReactNode => {
  const { verbs, titles, effects } = useWords()
  const deed = excluded ? "include" : "exclude"
  return (
    <Confirm key={deed} verb={verbs[deed]} title={titles[deed](name)} run={() => setExcluded(subject, !excluded)}>
      {effects[deed]}
    </Confirm>
  )
}

export const ExcludeFolder = (): ReactNode => {
  const { anyFolder, effects, folder } = useWords()
  return (
    <Confirm verb={anyFolder} title={anyFolder} run={(form) => setExcluded({ folder: field(form, "folder") }, true)}>
      <p>{effects.exclude}</p>
      <FolderField label={folder} />
    </Confirm>
  )
}
