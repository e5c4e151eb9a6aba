/** What a signed-in person sees: the sidebar, and the screen that the address names. */
import { CircleUser, Eye, EyeOff, Inbox, Laptop, LogOut, Plus, ScrollText, Signpost, Users } from "lucide-react"
import { lazy, type ReactNode } from "react"
import { Link, Route, Switch, useLocation } from "wouter"
import { navigate } from "wouter/use-browser-location"
import { TaskId, TeamId } from "../../domain/recordIds.ts"
import type { Account } from "../../protocol/accounts.ts"
import { NotFound } from "../../protocol/errors.ts"
import type { Team } from "../../protocol/teams.ts"
import { Dialog } from "../kit/Dialog.tsx"
import { Field } from "../kit/Field.tsx"
import { Opener } from "../kit/Opener.tsx"
import { Page } from "../kit/Page.tsx"
import { inPage, Screens } from "../kit/Screens.tsx"
import { NavLink, Shell } from "../kit/Shell.tsx"
import { Empty, Loaded } from "../kit/States.tsx"
import { wordsHook } from "../kit/words.ts"
import { api, change, scopePath, useTeams } from "./api.ts"
import { label } from "./forms.ts"
import { startOverEverywhere } from "./session.ts"
import { Tasks } from "./Tasks.tsx"
import { useFeed } from "./useFeed.ts"

const TaskScreen = lazy(() => import("./TaskScreen.tsx"))
const Members = lazy(() => import("./Members.tsx"))
const Audit = lazy(() => import("./Audit.tsx"))
const Shares = lazy(() => import("./Shares.tsx"))
const Devices = lazy(() => import("./Devices.tsx"))
const Profile = lazy(() => import("./Profile.tsx"))

const useWords = wordsHook({
  en: {
    mine: "Mine",
    teams: "Teams",
    newTeam: "New team",
    teamName: "Team name",
    aboutTeams: "You will be its owner. It sees nothing of yours until you share it.",
    create: "Create",
    you: "You",
    shares: "Who sees what",
    devices: "Devices",
    audit: "Audit trail",
    signOut: "Sign out",
    offline: "Connection lost. Reconnecting…",
    noPage: "There is no such page",
    noTeam: "You are not in this team",
    whyNoTeam: "You left or were removed, the team was dissolved, or the link is for another account.",
    home: "Go to your tasks",
  },
  zh: {
    mine: "我的",
    teams: "团队",
    newTeam: "新建团队",
    teamName: "团队名称",
    aboutTeams: "你将成为团队的所有者。在你共享之前，团队看不到你的任何内容。",
    create: "创建",
    you: "个人",
    shares: "谁能看到什么",
    devices: "设备",
    audit: "审计记录",
    signOut: "退出登录",
    offline: "连接已断开，正在重连…",
    noPage: "页面不存在",
    noTeam: "你不在此团队中",
    whyNoTeam: "你已退出或被移除、团队已解散，或此链接属于其他账号。",
    home: "查看我的任务",
  },
})

const createTeam = async (form: FormData): Promise<void> => {
  const { id } = await change(api.teams.create({ payload: { name: label(form, "name") } }))
  navigate(`${scopePath(id)}/members`)
}

const signOut = (): void => {
  startOverEverywhere("signingOut")
  navigate("/")
}

const Nowhere = ({ lostTeam }: { readonly lostTeam?: boolean }): ReactNode => {
  const words = useWords()
  return (
    <Page title="Ally">
      <Empty icon={lostTeam ? EyeOff : Signpost} title={lostTeam ? words.noTeam : words.noPage}>
        {lostTeam && <p>{words.whyNoTeam}</p>}
        <Link href="/">{words.home}</Link>
      </Empty>
    </Page>
  )
}

const Routes = ({ account, team }: { readonly account: Account; readonly team: Team | undefined }): ReactNode => {
  const base = scopePath(team?.id)
  return (
    <Switch>
      <Route path={base || "/"}>{<Tasks team={team} />}</Route>
      <Route path={new RegExp(`^${base}/tasks/(?<id>[0-9a-f]{32})$`)}>
        {({ id = "" }) => <TaskScreen key={id} account={account} team={team} id={TaskId.make(id)} />}
      </Route>
      <Route path={`${base}/audit`}>{<Audit team={team} />}</Route>
      {team && <Route path={`${base}/members`}>{<Members account={account} team={team} />}</Route>}
      <Route path="/shares">{<Shares />}</Route>
      <Route path="/devices">{<Devices />}</Route>
      <Route path="/account">{<Profile account={account} />}</Route>
      <Route>{<Nowhere />}</Route>
    </Switch>
  )
}

export const Frame = ({ account }: { readonly account: Account }): ReactNode => {
  const [words, teams, [path]] = [useWords(), useTeams(), useLocation()]
  const named = /^\/teams\/([0-9a-f]{32})(\/|$)/.exec(path)?.[1]
  const scope = named === undefined ? undefined : TeamId.make(named)
  const team = teams.data?.find(({ id }) => id === scope)
  const { start, offline } = useFeed(scope)

  const navigation = (
    <>
      <NavLink href="/" icon={Inbox} current={path === "/" || path.startsWith("/tasks/")}>
        {words.mine}
      </NavLink>
      <h2>{words.teams}</h2>
      {teams.data?.map(({ id, name }) => (
        <NavLink key={id} href={scopePath(id)} icon={Users}>
          {name}
        </NavLink>
      ))}
      <Opener label={words.newTeam} icon={Plus} className="quiet">
        {(close) => (
          <Dialog title={words.newTeam} onClose={close} action={{ label: words.create, run: createTeam }}>
            <Field label={words.teamName} name="name" hint={words.aboutTeams} />
          </Dialog>
        )}
      </Opener>
      <h2>{words.you}</h2>
      <NavLink href="/shares" icon={Eye}>
        {words.shares}
      </NavLink>
      <NavLink href="/devices" icon={Laptop}>
        {words.devices}
      </NavLink>
      <NavLink href="/audit" icon={ScrollText}>
        {words.audit}
      </NavLink>
      <NavLink href="/account" icon={CircleUser}>
        {account.displayName}
      </NavLink>
      <button className="quiet" onClick={signOut}>
        <LogOut />
        {words.signOut}
      </button>
    </>
  )
  const screen = () =>
    scope === undefined || team ? (
      <Routes account={account} team={team} />
    ) : (
      <Loaded query={teams} frame={inPage}>
        {() => <Nowhere lostTeam />}
      </Loaded>
    )
  return (
    <Shell navigation={navigation} offline={offline && words.offline}>
      <Screens key={scope} frame={inPage}>
        {start.error instanceof NotFound ? (
          <Nowhere lostTeam />
        ) : (
          <Loaded query={start} frame={inPage}>
            {screen}
          </Loaded>
        )}
      </Screens>
    </Shell>
  )
}
