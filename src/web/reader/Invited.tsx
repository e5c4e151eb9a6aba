import { useMutation, useQuery } from "@tanstack/react-query"
import * as Effect from "effect/Effect"
import { type ReactNode, useState } from "react"
import { Link } from "wouter"
import { navigate, useLocationProperty } from "wouter/use-browser-location"
import { PASSWORD_LENGTH } from "../../domain/credentials.ts"
import { typedInvite } from "../../domain/inviteLink.ts"
import type { Account } from "../../protocol/accounts.ts"
import type { InvitePreview } from "../../protocol/teams.ts"
import { isUnreachable, run } from "../kit/client.ts"
import { Failure, Loading, Problem } from "../kit/States.tsx"
import { wordsHook } from "../kit/words.ts"
import { api, change, scopePath } from "./api.ts"
import { newPassword, newUserName } from "./forms.ts"
import { startOverEverywhere } from "./session.ts"
import { CredentialsForm, Door, signIn } from "./SignIn.tsx"

const useWords = wordsHook({
  en: {
    title: (team: string) => `Join ${team}`,
    lead: (by: string) =>
      `${by} invited you. You will see what the team's members share. Nothing of yours is shared until you say so.`,
    create: "Make an account and join",
    hint: `At least ${PASSWORD_LENGTH.shortest} characters.`,
    signIn: "Sign in",
    haveOne: "I have an account",
    haveNone: "I need an account",
    joinAs: (name: string) => `Join as ${name}`,
    other: "Use another account",
    refused: "This invite cannot be used",
    home: "Go to Ally",
  },
  zh: {
    title: (team: string) => `加入“${team}”`,
    lead: (by: string) => `${by} 邀请你加入。你将能看到团队成员共享的内容；未经你同意，你的内容不会被共享。`,
    create: "创建账号并加入",
    hint: `至少 ${PASSWORD_LENGTH.shortest} 个字符。`,
    signIn: "登录",
    haveOne: "我已有账号",
    haveNone: "我还没有账号",
    joinAs: (name: string) => `以 ${name} 的身份加入`,
    other: "换一个账号",
    refused: "此邀请无法使用",
    home: "前往 Ally",
  },
})

interface AcceptProps {
  readonly account: Account | null
  readonly code: ReturnType<typeof typedInvite>["code"]
  readonly invite: InvitePreview
}

const Accept = ({ account, code, invite }: AcceptProps): ReactNode => {
  const [words, [isNew, setNew]] = [useWords(), useState(true)]
  const enterTeam = (): void => navigate(scopePath(invite.team.id), { replace: true })
  const join = useMutation({
    mutationFn: () =>
      change(
        Effect.catchIf(
          api.teams.join({ payload: { code } }),
          (error) => error._tag === "InviteRefused" && error.reason === "alreadyMember",
          () => Effect.void,
        ),
      ),
    onSuccess: enterTeam,
  })
  const signUp = async (form: FormData): Promise<void> => {
    const payload = { code, name: newUserName(form, "name"), password: newPassword(form, "password") }
    await run(api.browser.signUp({ payload }))
    enterTeam()
  }
  return account ? (
    <>
      <Problem error={join.error} />
      <button className="primary" disabled={join.isPending} onClick={() => join.mutate()}>
        {words.joinAs(account.name)}
      </button>
      <button className="quiet" onClick={() => startOverEverywhere("signingOut")}>
        {words.other}
      </button>
    </>
  ) : (
    <>
      {isNew ? (
        <CredentialsForm key="new" verb={words.create} passwordHint={words.hint} send={signUp} />
      ) : (
        <CredentialsForm verb={words.signIn} send={signIn} />
      )}
      <button className="quiet" onClick={() => setNew(!isNew)}>
        {isNew ? words.haveOne : words.haveNone}
      </button>
    </>
  )
}

/** A chat's full stop or quote may have come along, which the browser has escaped. */
const typedCode = (): string => new URLSearchParams(`code=${location.hash.slice(1)}`).get("code") ?? ""

export default function Invited({ account }: Pick<AcceptProps, "account">): ReactNode {
  const [words, typed] = [useWords(), useLocationProperty(typedCode)]
  const { code } = typedInvite(typed)
  const {
    data: invite,
    error,
    refetch,
  } = useQuery({
    queryKey: ["invite", typed],
    queryFn: ({ signal }) => run(api.invited.preview({ payload: { code } }), signal),
  })
  return (
    <Door>
      {invite ? (
        <>
          <hgroup>
            <h1>{words.title(invite.team.name)}</h1>
            <p className="muted">{words.lead(invite.invitedBy)}</p>
          </hgroup>
          <Accept account={account} code={code} invite={invite} />
        </>
      ) : isUnreachable(error) ? (
        <Failure error={error} retry={refetch} />
      ) : error ? (
        <>
          <h1>{words.refused}</h1>
          <Problem error={error} />
          <Link className="button" href="/">
            {words.home}
          </Link>
        </>
      ) : (
        <Loading />
      )}
    </Door>
  )
}
