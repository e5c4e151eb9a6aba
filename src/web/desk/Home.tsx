import { useQuery } from "@tanstack/react-query"
import { Bot } from "lucide-react"
import type { ReactNode } from "react"
import { Redirect } from "wouter"
import { run } from "../kit/client.ts"
import { Copyable } from "../kit/CopyButton.tsx"
import { Page } from "../kit/Page.tsx"
import { inPage } from "../kit/Screens.tsx"
import { Empty, Loaded } from "../kit/States.tsx"
import { wordsHook } from "../kit/words.ts"
import { AddAssistant } from "./AddAssistant.tsx"
import { api, useAssistants } from "./api.ts"

const useWords = wordsHook({
  en: { welcome: "Welcome", none: "No assistant yet", how: "Or run this in your project's folder:" },
  zh: { welcome: "欢迎", none: "还没有助手", how: "也可以在项目目录里运行：" },
})

const Welcome = (): ReactNode => {
  const words = useWords()
  return (
    <Page title={words.welcome}>
      <Empty icon={Bot} title={words.none}>
        <AddAssistant className="primary" />
        <p>{words.how}</p>
        <Copyable text="ally new" />
      </Empty>
    </Page>
  )
}

const FirstAssistant = (): ReactNode => (
  <Loaded query={useAssistants()} frame={inPage}>
    {([first]) => (first ? <Redirect replace href={`/assistants/${first.name}`} /> : <Welcome />)}
  </Loaded>
)

export const Home = (): ReactNode => {
  const bound = useQuery({ queryKey: ["bound"], queryFn: () => run(api.threads.bound()), gcTime: 0 })
  return (
    <Loaded query={bound} frame={inPage}>
      {({ thread }) => (thread ? <Redirect replace href={`/threads/${thread.handle}`} /> : <FirstAssistant />)}
    </Loaded>
  )
}
