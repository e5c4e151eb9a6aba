import type { ReactNode } from "react"
import { PASSWORD_LENGTH } from "../../domain/credentials.ts"
import type { Account } from "../../protocol/accounts.ts"
import { Dialog } from "../kit/Dialog.tsx"
import { Field } from "../kit/Field.tsx"
import { Opener } from "../kit/Opener.tsx"
import { Page } from "../kit/Page.tsx"
import { wordsHook } from "../kit/words.ts"
import { api, change } from "./api.ts"
import { label, newPassword, secret } from "./forms.ts"

const useWords = wordsHook({
  en: {
    title: "Account",
    signedIn: (name: string) => `Signed in as ${name}`,
    displayName: "Display name",
    aboutName: "Your teams see it. The name that you sign in with stays.",
    rename: "Change name",
    save: "Save",
    password: "Password",
    aboutPassword:
      "Changing it signs out every other browser and device, which then stop uploading until they sign in again.",
    changePassword: "Change password",
    current: "Current password",
    next: "New password",
    hint: `At least ${PASSWORD_LENGTH.shortest} characters.`,
    storage: "Storage",
    used: (used: string, quota: string) => `${used} of ${quota} used`,
  },
  zh: {
    title: "账号",
    signedIn: (name: string) => `当前登录：${name}`,
    displayName: "显示名称",
    aboutName: "团队成员会看到此名称。登录用的用户名不变。",
    rename: "修改名称",
    save: "保存",
    password: "密码",
    aboutPassword: "修改后，其他浏览器和设备都会退出登录，重新登录前不再上传。",
    changePassword: "修改密码",
    current: "当前密码",
    next: "新密码",
    hint: `至少 ${PASSWORD_LENGTH.shortest} 个字符。`,
    storage: "存储空间",
    used: (used: string, quota: string) => `已用 ${used}，共 ${quota}`,
  },
})

const size = (bytes: number): string => {
  const power = Math.min(3, Math.floor(Math.log2(bytes || 1) / 10))
  return `${Number((bytes / 1024 ** power).toFixed(1))} ${["B", "KiB", "MiB", "GiB"][power]}`
}

const rename = (form: FormData) => change(api.account.rename({ payload: { displayName: label(form, "name") } }))

const changePassword = (form: FormData) =>
  change(api.account.changePassword({ payload: { current: secret(form, "current"), next: newPassword(form, "next") } }))

const Setting = ({ name, value, children }: { name: string; value: string; children?: ReactNode }): ReactNode => (
  <div className="item">
    <div className="grow">
      <span className="name">{name}</span>
      <div className="facts">{value}</div>
    </div>
    {children}
  </div>
)

export default function Profile({ account }: { readonly account: Account }): ReactNode {
  const words = useWords()
  return (
    <Page title={words.title} facts={words.signedIn(account.name)}>
      <div className="scroll">
        <div className="column">
          <div className="panel">
            <Setting name={words.displayName} value={account.displayName}>
              <Opener label={words.rename}>
                {(close) => (
                  <Dialog title={words.rename} onClose={close} action={{ label: words.save, run: rename }}>
                    <Field
                      label={words.displayName}
                      name="name"
                      defaultValue={account.displayName}
                      hint={words.aboutName}
                    />
                  </Dialog>
                )}
              </Opener>
            </Setting>
            <Setting name={words.password} value="••••••••">
              <Opener label={words.changePassword}>
                {(close) => (
                  <Dialog
                    title={words.changePassword}
                    onClose={close}
                    action={{ label: words.save, run: changePassword }}
                  >
                    <p>{words.aboutPassword}</p>
                    <Field label={words.current} name="current" type="password" autoComplete="current-password" />
                    <Field
                      label={words.next}
                      name="next"
                      type="password"
                      autoComplete="new-password"
                      hint={words.hint}
                    />
                  </Dialog>
                )}
              </Opener>
            </Setting>
            <Setting name={words.storage} value={words.used(size(account.usedBytes), size(account.quotaBytes))} />
          </div>
        </div>
      </div>
    </Page>
  )
}
