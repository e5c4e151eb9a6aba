import { Laptop } from "lucide-react"
import type { ReactNode } from "react"
import type { Device } from "../../protocol/uploads.ts"
import { Ago } from "../kit/Ago.tsx"
import { Copyable } from "../kit/CopyButton.tsx"
import { Confirm } from "../kit/Opener.tsx"
import { Page } from "../kit/Page.tsx"
import { Empty, Loaded } from "../kit/States.tsx"
import { wordsHook } from "../kit/words.ts"
import { api, change, scopeKey, useFacts } from "./api.ts"

const useWords = wordsHook({
  en: {
    title: "Devices",
    about: "The machines that upload to your account.",
    none: "No device uploads yet",
    how: "Sign in on a machine with Ally, and run there:",
    states: { active: "Active", paused: "Paused", revoked: "Revoked" },
    seen: "Last seen",
    verbs: { pause: "Pause", resume: "Resume", revoke: "Revoke" },
    ask: (verb: string, name: string) => `${verb} ${name}?`,
    effects: {
      pause: "What it captures while paused is not uploaded, even after you resume it. What it has uploaded stays.",
      resume:
        "It uploads what it captures from now on. A pause made on the device itself lasts until it is ended there.",
      revoke: "It is signed out and shut out for good. What it has uploaded stays; what it has not is refused.",
    },
  },
  zh: {
    title: "设备",
    about: "向你的账号上传记录的电脑。",
    none: "还没有设备在上传",
    how: "在装有 Ally 的电脑上登录，然后运行：",
    states: { active: "正常", paused: "已暂停", revoked: "已撤销" },
    seen: "最近在线",
    verbs: { pause: "暂停", resume: "恢复", revoke: "撤销" },
    ask: (verb: string, name: string) => `${verb}“${name}”？`,
    effects: {
      pause: "暂停期间记录的内容不会上传，恢复后也不会补传。已上传的内容保留。",
      resume: "它将上传从现在起记录的内容。在设备上设置的暂停，仍须在该设备上解除。",
      revoke: "它将被退出登录并永久停用。已上传的内容保留，尚未上传的将被拒绝。",
    },
  },
})

const tones: Record<Device["state"], string> = { active: "accent", paused: "warning", revoked: "" }

const Row = ({ id, name, state, lastSeenAt }: Device): ReactNode => {
  const { states, seen, verbs, ask, effects } = useWords()
  const toggle = state === "paused" ? "resume" : "pause"
  const perform = (deed: keyof typeof verbs) => () => change(api.devices[deed]({ path: { device: id } }))
  return (
    <div className="item setting">
      <Laptop />
      <div className="grow">
        <span className="name ellipsis">{name}</span>
        <div className="facts">
          <span className={`badge ${tones[state]}`}>{states[state]}</span>
          {lastSeenAt && (
            <span>
              {seen} <Ago time={lastSeenAt} />
            </span>
          )}
        </div>
      </div>
      {state !== "revoked" && (
        <div className="row">
          <Confirm key={toggle} verb={verbs[toggle]} title={ask(verbs[toggle], name)} run={perform(toggle)}>
            {effects[toggle]}
          </Confirm>
          <Confirm danger verb={verbs.revoke} title={ask(verbs.revoke, name)} run={perform("revoke")}>
            {effects.revoke}
          </Confirm>
        </div>
      )}
    </div>
  )
}

export default function Devices(): ReactNode {
  const [words, query] = [useWords(), useFacts(scopeKey(undefined), "devices", api.devices.list())]
  return (
    <Page title={words.title} facts={words.about}>
      <Loaded query={query}>
        {({ devices }) =>
          devices.length === 0 ? (
            <Empty icon={Laptop} title={words.none}>
              <p>{words.how}</p>
              <Copyable text="ally sync enable" />
            </Empty>
          ) : (
            <div className="scroll">
              <div className="column">
                <div className="panel">
                  {devices.map((device) => (
                    <Row key={device.id} {...device} />
                  ))}
                </div>
              </div>
            </div>
          )
        }
      </Loaded>
    </Page>
  )
}
