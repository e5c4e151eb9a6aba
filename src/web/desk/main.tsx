import { Bot, Compass, Folder, KeyRound, NotebookText, RefreshCw } from "lucide-react"
import { lazy, type ReactNode } from "react"
import { Link, Route, Switch, useRoute } from "wouter"
import { Refused, TokenRequired } from "../../protocol/desk/errors.ts"
import { Copyable } from "../kit/CopyButton.tsx"
import { mount } from "../kit/mount.tsx"
import { Page } from "../kit/Page.tsx"
import { inPage, Screens } from "../kit/Screens.tsx"
import { Entrance, NavLink, Shell } from "../kit/Shell.tsx"
import { Empty } from "../kit/States.tsx"
import { wordsHook } from "../kit/words.ts"
import { AddAssistant } from "./AddAssistant.tsx"
import { queries, useAssistants } from "./api.ts"
import { Home } from "./Home.tsx"
import { useHostEvents } from "./live.ts"
import { useThread } from "./threads.ts"

// Each screen is fetched when it is first shown.
const AssistantPage = lazy(() => import("./AssistantPage.tsx"))
const ThreadPage = lazy(() => import("./ThreadPage.tsx"))
const JournalPage = lazy(() => import("./record/JournalPage.tsx"))
const JournalTaskPage = lazy(() => import("./record/JournalTaskPage.tsx"))
const ProjectsPage = lazy(() => import("./record/ProjectsPage.tsx"))
const SyncPage = lazy(() => import("./record/SyncPage.tsx"))

const useWords = wordsHook({
  en: {
    assistants: "Assistants",
    record: "Record",
    journal: "Journal",
    projects: "Projects",
    sync: "Sync",
    offline: "Connection lost. If the host has stopped, run `ally desk`.",
    nowhere: "There is no such page",
    home: "Go to your threads",
    locked: "This page needs a new link",
    unlock: "A link lasts as long as the host runs. To open the desk again, run:",
  },
  zh: {
    assistants: "助手",
    record: "记录",
    journal: "日志",
    projects: "项目",
    sync: "同步",
    offline: "连接已断开。如果主机已停止，请运行 `ally desk`。",
    nowhere: "没有这个页面",
    home: "查看我的会话",
    locked: "此页面需要新的链接",
    unlock: "链接只在主机运行期间有效。要重新打开工作台，请运行：",
  },
})

const Desk = (): ReactNode => {
  const [words, assistants] = [useWords(), useAssistants()]
  const [, onScreen] = useRoute("/threads/:handle")
  const { offline } = useHostEvents(onScreen?.handle)
  const thread = useThread(onScreen?.handle).data
  if (assistants.error instanceof TokenRequired) {
    return (
      <Entrance>
        <Empty icon={KeyRound} title={words.locked}>
          <p>{words.unlock}</p>
          <Copyable text="ally desk" />
        </Empty>
      </Entrance>
    )
  }
  const navigation = (
    <>
      <h2>{words.assistants}</h2>
      {assistants.data?.map(({ name }) => (
        <NavLink
          key={name}
          href={`/assistants/${name}`}
          icon={Bot}
          {...(thread?.assistant === name && { current: true })}
        >
          {name}
        </NavLink>
      ))}
      <AddAssistant className="quiet" />
      <h2>{words.record}</h2>
      <NavLink href="/journal" icon={NotebookText}>
        {words.journal}
      </NavLink>
      <NavLink href="/projects" icon={Folder}>
        {words.projects}
      </NavLink>
      <NavLink href="/sync" icon={RefreshCw}>
        {words.sync}
      </NavLink>
    </>
  )
  return (
    <Shell navigation={navigation} offline={offline && words.offline}>
      <Screens frame={inPage}>
        <Switch>
          <Route path="/" component={Home} />
          <Route path="/assistants/:name">{({ name }) => <AssistantPage key={name} name={name} />}</Route>
          <Route path="/threads/:handle">{({ handle }) => <ThreadPage key={handle} handle={handle} />}</Route>
          <Route path="/journal" component={JournalPage} />
          <Route path="/journal/:id">{({ id }) => <JournalTaskPage key={id} id={id} />}</Route>
          <Route path="/projects" component={ProjectsPage} />
          <Route path="/sync" component={SyncPage} />
          <Route>
            <Page title="Ally">
              <Empty icon={Compass} title={words.nowhere}>
                <Link href="/">{words.home}</Link>
              </Empty>
            </Page>
          </Route>
        </Switch>
      </Screens>
    </Shell>
  )
}

mount(<Desk />, queries, (error, language) => (error instanceof Refused ? error.words[language] : undefined))
