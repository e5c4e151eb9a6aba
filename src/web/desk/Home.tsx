import { useQuery } from "@tanstack/react-query"
import { Bot } from "lucide-react"
import type { ReactNode } from "react"
import { Redirect } from "wouter"
import { run } from "../kit/client.ts"
import { Copyable } from "../kit/CopyButton.tsx"
import { Page } from "../kit/Shell.tsx"
import { Empty, Loaded } from "../kit/States.tsx"
import { wordsHook } from "../kit/words.ts"
import { AddAssistant } from "./AddAssistant.tsx"
import { api, useAssistants } from "./api.ts"

const useWords = wordsHook({
  en: { welcome: "Welcome", none: "No assistant yet", how: "To make one, run this in your project's folder:" },
  zh: { welcome: "欢迎", none: "还没有助手", how: "在项目目录里运行以下命令即可创建：" },
})

const Welcome = (): ReactNode => {
  const words = useWords()
  return (
    <Page title={words.welcome}>
      <Empty icon={Bot} title={words.none}>
        <p>{words.how}</p>
        <Copyable text="ally new" />
        <AddAssistant className="primary" />
      </Empty>
    </Page>
  )
}

const FirstAssistant = (): ReactNode => (
  <Loaded query={useAssistants()}>
    {([first]) => (first ? <Redirect replace href={`/assistants/${first.name}`} /> : <Welcome />)}
  </Loaded>
)

export const Home = (): ReactNode => {
  const bound = useQuery({ queryKey: ["bound"], queryFn: () => run(api.threads.bound()), gcTime: 0 })
  return (
    <Loaded query={bound}>
      {({ thread }) => (thread ? <Redirect replace href={`/threads/${thread.handle}`} /> : <FirstAssistant />)}
    </Loaded>
  )
}
