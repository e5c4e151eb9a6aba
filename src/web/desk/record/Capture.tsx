import type { ReactNode } from "react"
import type { Health } from "../../../protocol/desk/record.ts"
import { Ago } from "../../kit/Ago.tsx"
import { run } from "../../kit/client.ts"
import { Confirm } from "../../kit/Opener.tsx"
import { wordsHook } from "../../kit/words.ts"
import { api } from "../api.ts"

const useWords = wordsHook({
  en: {
    title: "Recording",
    about: "Prompts and final answers are kept on this machine.",
    lastHook: "Last captured",
    recorded: "Recorded",
    notRecorded: "Not recorded",
    enable: "Start recording",
    disable: "Stop recording",
    plan: {
      enable: [
        "Ally will add its hooks to hooks.json in these Codex homes, and in those of later assistants:",
        "It will mark those hooks as trusted in Codex, and no others.",
        "Prompts and final answers will be kept on this machine, with recognised secrets masked.",
        "They are uploaded only once you turn sync on.",
        "Restart any Codex that is open.",
      ],
      disable: [
        "Ally will remove its hooks from these Codex homes:",
        "All other hooks stay.",
        "What was captured is kept.",
      ],
    },
  },
  zh: {
    title: "记录",
    about: "提问和最终回答保存在本机。",
    lastHook: "上次记录",
    recorded: "记录中",
    notRecorded: "未记录",
    enable: "开始记录",
    disable: "停止记录",
    plan: {
      enable: [
        "Ally 将把自己的钩子加入以下 Codex 目录（及今后助手的目录）的 hooks.json：",
        "只把这些钩子在 Codex 中标为可信，不涉及其他钩子。",
        "提问和最终回答会保存在本机，识别出的密钥会被遮盖。",
        "开启同步之前不会上传。",
        "已打开的 Codex 需要重启。",
      ],
      disable: ["Ally 将从以下 Codex 目录移除自己的钩子：", "其他钩子不受影响。", "已记录的内容会保留。"],
    },
  },
})

const Change = ({ deed, homes }: Pick<Health, "homes"> & { readonly deed: "enable" | "disable" }): ReactNode => {
  const words = useWords()
  const [lead, ...effects] = words.plan[deed]
  return (
    <Confirm
      verb={words[deed]}
      title={words[deed]}
      className={deed === "enable" ? "primary" : ""}
      run={() => run(api.record[`${deed}Capture`]())}
    >
      <p>{lead}</p>
      <div>
        {homes.map(({ path }) => (
          <p key={path}>
            <code>{path}</code>
          </p>
        ))}
      </div>
      <ul>
        {effects.map((effect) => (
          <li key={effect}>{effect}</li>
        ))}
      </ul>
    </Confirm>
  )
}

export const Capture = ({ homes, lastHookAt }: Health): ReactNode => {
  const words = useWords()
  return (
    <section className="stack">
      <h2>{words.title}</h2>
      <div className="panel">
        <div className="item setting">
          <div className="grow">
            {words.about}
            {lastHookAt && (
              <div className="facts">
                <span>
                  {words.lastHook} <Ago time={lastHookAt} />
                </span>
              </div>
            )}
          </div>
          {homes.some(({ notRecorded }) => notRecorded === null) && <Change deed="disable" homes={homes} />}
          {homes.some(({ notRecorded }) => notRecorded !== null) && <Change deed="enable" homes={homes} />}
        </div>
        {homes.map(({ path, notRecorded }) => (
          <div key={path} className="item">
            <code className="grow muted">{path}</code>
            <span className={notRecorded ? "badge warning" : "badge accent"}>
              {notRecorded ? words.notRecorded : words.recorded}
            </span>
          </div>
        ))}
      </div>
    </section>
  )
}
