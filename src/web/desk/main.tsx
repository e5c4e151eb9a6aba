import { Bot, KeyRound } from "lucide-react"
import type { ReactNode } from "react"
import { Refused, TokenRequired } from "../../protocol/desk/errors.ts"
import { Copyable } from "../kit/CopyButton.tsx"
import { mount } from "../kit/mount.tsx"
import { NavLink, Shell } from "../kit/Shell.tsx"
import { Empty } from "../kit/States.tsx"
import { useEvents } from "../kit/useEvents.ts"
import { wordsHook } from "../kit/words.ts"
import { queries, STORED, token, useAssistants } from "./api.ts"

const useWords = wordsHook({
  en: {
    assistants: "Assistants",
    locked: "This page needs a new link",
    unlock: "A link lasts as long as the host runs. To open the desk again, run:",
  },
  zh: {
    assistants: "助手",
    locked: "此页面需要新的链接",
    unlock: "链接只在主机运行期间有效。要重新打开工作台，请运行：",
  },
})

const lookAgain = (): void => void queries.invalidateQueries({ queryKey: [STORED] })

const Desk = (): ReactNode => {
  const [words, assistants] = [useWords(), useAssistants()]
  const { offline } = useEvents("desk", () => `/api/events?token=${token()}`, { changed: lookAgain, error: lookAgain })
  if (assistants.error instanceof TokenRequired) {
    return (
      <main>
        <Empty icon={KeyRound} title={words.locked}>
          <p>{words.unlock}</p>
          <Copyable text="ally desk" />
        </Empty>
      </main>
    )
  }
  const navigation = (
    <>
      <h2>{words.assistants}</h2>
      {assistants.data?.map(({ name }) => (
        <NavLink key={name} href={`/assistants/${name}`} icon={Bot}>
          {name}
        </NavLink>
      ))}
    </>
  )
  return (
    <Shell navigation={navigation} offline={offline}>
      {null}
    </Shell>
  )
}

mount(<Desk />, queries, (error, language) => (error instanceof Refused ? error.words[language] : undefined))
