import { useMutation } from "@tanstack/react-query"
import type * as Effect from "effect/Effect"
import { CircleAlert } from "lucide-react"
import type { ReactNode } from "react"
import { NEXT_STEP } from "../../../domain/syncState.ts"
import type { Health } from "../../../protocol/desk/record.ts"
import { Ago } from "../../kit/Ago.tsx"
import { run } from "../../kit/client.ts"
import { Copyable } from "../../kit/CopyButton.tsx"
import { Field, field } from "../../kit/Field.tsx"
import { Opener } from "../../kit/Opener.tsx"
import { Page } from "../../kit/Page.tsx"
import { Sentence } from "../../kit/Sentence.tsx"
import { Loaded, Problem } from "../../kit/States.tsx"
import { wordsHook } from "../../kit/words.ts"
import { PlanDialog } from "../../record/PlanDialog.tsx"
import { api } from "../api.ts"
import { Capture } from "./Capture.tsx"
import { useHealth, useServer } from "./health.ts"
import { useReasons } from "./reasons.ts"
import "./record.css"

const useWords = wordsHook({
  en: {
    title: "Sync",
    health: "Uploads",
    counts: {
      acked: "Acked",
      pending: "Pending",
      rejected: "Rejected",
      expired: "Expired",
      lost: "Lost",
      local: "Stays local",
    },
    lastUpload: "Last upload",
    enable: "Turn sync on",
    deviceName: "What your other devices call this one",
    mayBeEmpty: "Leave it empty, and Ally chooses a name.",
    now: "Sync now",
    pause: "Pause",
    resume: "Resume",
    account: "Account",
    active: "Active",
    use: "Switch to it",
    switching: "Switching stops the present account's uploads. Its tasks and queue stay its own.",
    signIn: "To sign in, run this in a terminal:",
  },
  zh: {
    title: "同步",
    health: "上传",
    counts: {
      acked: "已确认",
      pending: "待发送",
      rejected: "被拒绝",
      expired: "已过期",
      lost: "已丢失",
      local: "仅在本机",
    },
    lastUpload: "上次上传",
    enable: "开启同步",
    deviceName: "本机在其他设备上显示的名字",
    mayBeEmpty: "留空则由 Ally 取名。",
    now: "立即同步",
    pause: "暂停",
    resume: "恢复",
    account: "账号",
    active: "当前账号",
    use: "切换",
    switching: "切换后，当前账号会停止上传，它的任务和队列仍归它所有。",
    signIn: "要登录，请在终端里运行：",
  },
})

const COUNTS = ["acked", "pending", "rejected", "expired", "lost"] as const
const EXPLAINED = ["rejected", "expired", "lost", "local"] as const

const useChange = () => useMutation({ mutationFn: (change: Effect.Effect<void, unknown>) => run(change) })

const Controls = ({ state }: Pick<Health, "state">): ReactNode => {
  const [words, change, server] = [useWords(), useChange(), useServer()]
  const button = (label: string, effect: Effect.Effect<void, unknown>) => (
    <button disabled={change.isPending} onClick={() => change.mutate(effect)}>
      {label}
    </button>
  )
  const offered = NEXT_STEP[state]
  return (
    <div className="row">
      {offered === "pause" && button(words.now, api.record.syncNow())}
      {offered === "pause" && button(words.pause, api.record.pause())}
      {offered === "resume" && button(words.resume, api.record.resume())}
      {offered === "enable" && (
        <Opener label={words.enable} className="primary">
          {(close) => (
            <PlanDialog
              title={words.enable}
              agree={words.enable}
              server={server}
              prepare={(form) => run(api.record.planSync({ payload: { deviceName: field(form, "name") } }))}
              confirm={(payload) => run(api.record.enableSync({ payload }))}
              onClose={close}
            >
              <Field label={words.deviceName} hint={words.mayBeEmpty} name="name" required={false} />
            </PlanDialog>
          )}
        </Opener>
      )}
      <Problem error={change.error} />
    </div>
  )
}

const Uploads = (health: Health): ReactNode => {
  const [words, why] = [useWords(), useReasons()]
  const { state, device, lastError, lastUploadAt, unconfirmed } = health
  const reasons = EXPLAINED.flatMap((kind) =>
    Object.entries(health.reasons[kind]).map(
      ([reason, count]) => `${words.counts[kind]} · ${count} · ${why.reason[reason] ?? reason}`,
    ),
  )
  return (
    <section className="stack">
      <h2>{words.health}</h2>
      {[lastError && state !== "signedOut" && why.obstacle[lastError.code], unconfirmed > 0 && why.unconfirmed].map(
        (warning) =>
          warning && (
            <p key={warning} className="notice warning">
              <CircleAlert />
              <Sentence>{warning}</Sentence>
            </p>
          ),
      )}
      <div className="panel">
        <div className="item setting">
          <div className="grow">
            <strong role="status">
              <Sentence>{why.state[state]}</Sentence>
            </strong>
            <div className="facts">
              {device && <span>{device.name}</span>}
              {lastUploadAt && (
                <span>
                  {words.lastUpload} <Ago time={lastUploadAt} />
                </span>
              )}
            </div>
          </div>
          <Controls state={state} />
        </div>
        <dl className="counts">
          {COUNTS.map((kind, index) => (
            <div key={kind}>
              <dt>{words.counts[kind]}</dt>
              <dd className={index > 1 && health[kind] > 0 ? "bad" : undefined}>{health[kind]}</dd>
            </div>
          ))}
        </dl>
        {reasons.length > 0 && (
          <ul className="item reasons">
            {reasons.map((line) => (
              <li key={line}>{line}</li>
            ))}
          </ul>
        )}
      </div>
    </section>
  )
}

const Accounts = ({ accounts }: Health): ReactNode => {
  const [words, change] = [useWords(), useChange()]
  return (
    <section className="stack">
      <h2>{words.account}</h2>
      {accounts.length > 0 && (
        <div className="panel">
          {accounts.map(({ fullName, active }) => (
            <div key={fullName} className="item">
              <span className="grow">{fullName}</span>
              {active ? (
                <span className="badge accent">{words.active}</span>
              ) : (
                <button onClick={() => change.mutate(api.record.switchAccount({ payload: { fullName } }))}>
                  {words.use}
                </button>
              )}
            </div>
          ))}
        </div>
      )}
      <Problem error={change.error} />
      {accounts.length > 1 && <p className="muted">{words.switching}</p>}
      {!accounts.some(({ active }) => active) && (
        <>
          <p className="muted">{words.signIn}</p>
          <Copyable text="ally login URL --user NAME" />
        </>
      )}
    </section>
  )
}

export default function SyncPage(): ReactNode {
  return (
    <Page title={useWords().title}>
      <Loaded query={useHealth()}>
        {(health) => (
          <div className="scroll">
            <div className="column stack sections">
              <Capture {...health} />
              <Accounts {...health} />
              <Uploads {...health} />
            </div>
          </div>
        )}
      </Loaded>
    </Page>
  )
}
