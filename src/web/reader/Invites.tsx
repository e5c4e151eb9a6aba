import { Ticket, UserPlus } from "lucide-react"
import { type ReactNode, useState } from "react"
import { inviteLink } from "../../domain/inviteLink.ts"
import { TEAM_LIMITS, USUAL_INVITE_DAYS } from "../../domain/teamRules.ts"
import type { Team } from "../../protocol/teams.ts"
import { Copyable } from "../kit/CopyButton.tsx"
import { Dialog } from "../kit/Dialog.tsx"
import { Field, field } from "../kit/Field.tsx"
import { Confirm, Opener } from "../kit/Opener.tsx"
import { Problem } from "../kit/States.tsx"
import { wordsHook } from "../kit/words.ts"
import { api, change, useFacts } from "./api.ts"

const until = (time: string, language: string): string =>
  new Date(time).toLocaleString(language, { dateStyle: "medium", timeStyle: "short" })

const useWords = wordsHook({
  en: {
    invite: "Invite",
    title: (team: string) => `Invite someone to ${team}`,
    effect: "Whoever has the link can join once, and then sees all that is shared with the team, earlier work too.",
    days: "Days until it expires",
    make: "Make a link",
    once: "Send this link to one person. It is shown only now.",
    open: "Open invites",
    by: (name: string) => `Made by ${name}`,
    expires: (time: string) => `Expires ${until(time, "en")}`,
    revoke: "Revoke",
    revokeTitle: "Revoke this invite?",
    revokes: "Its link stops working at once.",
  },
  zh: {
    invite: "邀请",
    title: (team: string) => `邀请他人加入“${team}”`,
    effect: "持有链接的人可以加入一次，之后能看到团队中共享的全部内容，包括此前的。",
    days: "有效天数",
    make: "生成链接",
    once: "请把此链接发给一个人。它只显示这一次。",
    open: "未使用的邀请",
    by: (name: string) => `由 ${name} 创建`,
    expires: (time: string) => `${until(time, "zh")} 过期`,
    revoke: "撤销",
    revokeTitle: "撤销此邀请？",
    revokes: "其链接将立即失效。",
  },
})

const Steps = ({ team, onClose }: { readonly team: Team; readonly onClose: () => void }): ReactNode => {
  const [words, [link, setLink]] = [useWords(), useState<string>()]
  const run = async (form: FormData): Promise<void> => {
    const payload = { days: Number(field(form, "days")) }
    const { code } = await change(api.teams.invite({ path: { team: team.id }, payload }))
    setLink(inviteLink(location.origin, code))
  }
  return link ? (
    <Dialog title={words.title(team.name)} onClose={onClose}>
      <p>{words.once}</p>
      <Copyable text={link} />
    </Dialog>
  ) : (
    <Dialog title={words.title(team.name)} onClose={onClose} action={{ label: words.make, run, staysOpen: true }}>
      <p>{words.effect}</p>
      <Field
        label={words.days}
        name="days"
        type="number"
        min={1}
        max={TEAM_LIMITS.inviteDays}
        defaultValue={USUAL_INVITE_DAYS}
      />
    </Dialog>
  )
}

export const NewInvite = ({ team }: { readonly team: Team }): ReactNode => (
  <Opener className="primary" icon={UserPlus} label={useWords().invite}>
    {(close) => <Steps team={team} onClose={close} />}
  </Opener>
)

export const OpenInvites = ({ team: { id: team } }: { readonly team: Team }): ReactNode => {
  const [words, { data, error }] = [useWords(), useFacts(team, "invites", api.teams.invites({ path: { team } }))]
  if (!data?.invites.length) return <Problem error={error} />
  return (
    <>
      <h2>{words.open}</h2>
      <div className="panel">
        {data.invites.map(({ id, invitedBy, expiresAt }) => (
          <div key={id} className="item">
            <Ticket />
            <div className="grow">
              {words.by(invitedBy)}
              <div className="facts">{words.expires(expiresAt)}</div>
            </div>
            <Confirm
              danger
              verb={words.revoke}
              title={words.revokeTitle}
              run={() => change(api.teams.revokeInvite({ path: { team, invite: id } }))}
            >
              {words.revokes}
            </Confirm>
          </div>
        ))}
      </div>
    </>
  )
}
