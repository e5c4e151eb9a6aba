/** Whether an assistant can work: its Codex login, its bot and its folders. */
import { useQuery } from "@tanstack/react-query"
import { KeyRound, MessageCircle, Settings2 } from "lucide-react"
import type { ReactNode } from "react"
import type { BotState, DeskAssistant } from "../../protocol/desk/assistants.ts"
import { run } from "../kit/client.ts"
import { Copyable } from "../kit/CopyButton.tsx"
import { Dialog } from "../kit/Dialog.tsx"
import { field } from "../kit/Field.tsx"
import { Opener } from "../kit/Opener.tsx"
import { Problem } from "../kit/States.tsx"
import { wordsHook } from "../kit/words.ts"
import { api, STORED } from "./api.ts"
import { FolderField } from "./FolderField.tsx"

const useWords = wordsHook({
  en: {
    title: (name: string) => `Set-up of ${name}`,
    open: "Set-up",
    ready: "Codex is ready",
    loginNeeded: "Codex needs a login",
    notReady: "Codex is not ready",
    bot: {
      disconnected: "Feishu is not set up",
      stopped: "Feishu is stopped",
      listening: "Feishu webhook is up",
      starting: "Feishu is connecting",
      connected: "Feishu is connected",
      reconnecting: "Feishu is reconnecting",
      failed: "Feishu has failed",
    },
    toLogIn: "To log Codex in, run this in a terminal:",
    toConnect: "To connect a Feishu bot, run this in a terminal:",
    workspaces: "Workspaces",
    another: "Another folder that its threads may work in",
    add: "Add workspace",
  },
  zh: {
    title: (name) => `${name} 的设置`,
    open: "设置",
    ready: "Codex 已就绪",
    loginNeeded: "Codex 需要登录",
    notReady: "Codex 未就绪",
    bot: {
      disconnected: "未接入飞书",
      stopped: "飞书已停止",
      listening: "飞书回调监听中",
      starting: "正在连接飞书",
      connected: "飞书已连接",
      reconnecting: "正在重连飞书",
      failed: "飞书连接失败",
    },
    toLogIn: "要登录 Codex，请在终端里运行：",
    toConnect: "要接入飞书机器人，请在终端里运行：",
    workspaces: "工作区",
    another: "再添加一个可供会话使用的目录",
    add: "添加工作区",
  },
})

const CODEX_TONES = { ready: "accent", loginNeeded: "warning", notReady: "danger" }

const toneOf = ({ state, error }: BotState): string => {
  if (state === "failed" || error !== null) return "danger"
  return state === "connected" || state === "listening" ? "accent" : state === "disconnected" ? "" : "warning"
}

export const AssistantState = ({ assistant }: { readonly assistant: DeskAssistant }): ReactNode => {
  const [words, { name }] = [useWords(), assistant]
  const path = { name }
  // A login happens in a terminal and changes no row, so it is asked about again on coming back.
  const login = useQuery({
    queryKey: ["login", name],
    queryFn: ({ signal }) => run(api.assistants.login({ path }), signal),
    staleTime: 0,
  })
  const { data: bot } = useQuery({
    queryKey: [STORED, "bot", name],
    queryFn: ({ signal }) => run(api.assistants.bot({ path }), signal),
  })
  const codex = login.isError ? "notReady" : login.data && (login.data.needed ? "loginNeeded" : "ready")
  const loginBadge = codex && (
    <span className={`badge ${CODEX_TONES[codex]}`}>
      <KeyRound /> {words[codex]}
    </span>
  )
  const botBadge = bot && (
    <span className={`badge ${toneOf(bot)}`}>
      <MessageCircle />
      {words.bot[bot.state]}
    </span>
  )
  const addWorkspace = (form: FormData) =>
    run(api.assistants.addWorkspace({ path, payload: { folder: field(form, "folder") } }))

  return (
    <>
      {loginBadge}
      {botBadge}
      <Opener label={words.open} icon={Settings2} className="quiet small">
        {(close) => (
          <Dialog title={words.title(name)} onClose={close} action={{ label: words.add, run: addWorkspace }}>
            <div className="row">
              {loginBadge}
              {botBadge}
            </div>
            <Problem error={login.error} />
            {bot?.error && <p className="notice danger">{bot.error}</p>}

            {codex === "loginNeeded" && (
              <>
                <p>{words.toLogIn}</p>
                <Copyable text={`ally assistant login ${name}`} />
              </>
            )}
            {bot?.state === "disconnected" && (
              <>
                <p>{words.toConnect}</p>
                <Copyable text={`ally feishu connect --assistant ${name}`} />
              </>
            )}
            <h3>{words.workspaces}</h3>
            <ul>
              {assistant.workspaces.map((folder) => (
                <li key={folder}>
                  <code>{folder}</code>
                </li>
              ))}
            </ul>
            <FolderField label={words.another} />
          </Dialog>
        )}
      </Opener>
    </>
  )
}
