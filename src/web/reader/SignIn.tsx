import { useMutation, useQuery } from "@tanstack/react-query"
import * as Effect from "effect/Effect"
import { ShieldAlert } from "lucide-react"
import type { ReactNode } from "react"
import { run } from "../kit/client.ts"
import { Field } from "../kit/Field.tsx"
import { Entrance } from "../kit/Shell.tsx"
import { Empty, Loading, Problem } from "../kit/States.tsx"
import { wordsHook } from "../kit/words.ts"
import { api } from "./api.ts"
import { label, secret } from "./forms.ts"
import { startOverEverywhere } from "./session.ts"

const useWords = wordsHook({
  en: {
    signIn: "Sign in",
    lead: "Read your work with Codex, and what your teams share.",
    name: "User name",
    password: "Password",
    noAccount: "No account yet? Ask a teammate for an invite link.",
    insecure: "This connection is not encrypted",
    useHttps: "A password would travel in the clear. Open this server by its https:// address.",
    stillIn: "You are not signed out yet",
    retry: "Try again",
  },
  zh: {
    signIn: "登录",
    lead: "查看你与 Codex 的工作记录，以及团队共享的内容。",
    name: "用户名",
    password: "密码",
    noAccount: "还没有账号？请向同事索取邀请链接。",
    insecure: "此连接未加密",
    useHttps: "密码会以明文传输。请通过 https:// 地址访问此服务器。",
    stillIn: "尚未退出登录",
    retry: "重试",
  },
})

/** The frame of every screen before the reader itself. */
export const Door = ({ children }: { readonly children: ReactNode }): ReactNode => {
  const words = useWords()
  return (
    <Entrance>
      {isSecureContext ? (
        children
      ) : (
        <Empty icon={ShieldAlert} title={words.insecure}>
          <p>{words.useHttps}</p>
        </Empty>
      )}
    </Entrance>
  )
}

export const signIn = (form: FormData): Promise<unknown> =>
  run(api.browser.signIn({ payload: { name: label(form, "name"), password: secret(form, "password") } }))

interface CredentialsProps {
  readonly verb: string
  /** Given for a new account. */
  readonly passwordHint?: string | undefined
  readonly send: (form: FormData) => Promise<unknown>
}

export const CredentialsForm = ({ verb, passwordHint, send }: CredentialsProps): ReactNode => {
  const words = useWords()
  const enter = useMutation({ mutationFn: send, onSuccess: () => startOverEverywhere() })
  return (
    <form
      className="stack"
      onSubmit={(event) => (event.preventDefault(), enter.mutate(new FormData(event.currentTarget)))}
    >
      <Field label={words.name} name="name" autoComplete="username" autoCapitalize="none" autoFocus />
      <Field
        label={words.password}
        hint={passwordHint}
        name="password"
        type="password"
        autoComplete={passwordHint ? "new-password" : "current-password"}
      />
      <Problem error={enter.error} />
      <button className="primary" disabled={enter.isPending}>
        {verb}
      </button>
    </form>
  )
}

export const SignIn = (): ReactNode => {
  const words = useWords()
  return (
    <Door>
      <hgroup>
        <h1>{words.signIn}</h1>
        <p className="muted">{words.lead}</p>
      </hgroup>
      <CredentialsForm verb={words.signIn} send={signIn} />
      <small className="muted">{words.noAccount}</small>
    </Door>
  )
}

/** Only the server can end the session, so a failure is shown and not passed over. */
export const SigningOut = (): ReactNode => {
  const words = useWords()
  const { error, refetch } = useQuery({
    queryKey: ["signOut"],
    queryFn: async ({ signal }) => {
      await run(
        Effect.catchTag(api.account.signOut(), "NotSignedIn", () => Effect.void),
        signal,
      )
      startOverEverywhere()
      return null
    },
  })
  return (
    <Door>
      {error ? (
        <>
          <h1>{words.stillIn}</h1>
          <Problem error={error} />
          <button onClick={() => refetch()}>{words.retry}</button>
        </>
      ) : (
        <Loading />
      )}
    </Door>
  )
}
