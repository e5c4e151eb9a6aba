import type { HooksError } from "../../codex/hooks.ts"
import type { AddAssistantError } from "../../threads/AssistantMaker.ts"
import type { CommonFailure } from "./common.ts"
import type { Wording } from "./wording.ts"

export type SetUpFailure = Exclude<AddAssistantError | HooksError, CommonFailure>

const homeUnusable = ({ home }: { readonly home: string }) => ({
  en: `${home} cannot be this assistant's Codex home. Choose another name.`,
  zh: `${home} 不能作为这个助手的 Codex 目录，请换一个名字。`,
})

const fileUnusable = ({ message }: Error) => ({
  en: `A file could not be used (${message}). Check its permissions and the disk's free space.`,
  zh: `文件无法使用（${message}）。请检查权限和磁盘空间。`,
})

const codexUnusable = () => ({
  en: "Codex is missing, too old or does not start. Run `ally doctor` for the fix.",
  zh: "Codex 未安装、版本过旧或无法启动。请运行 `ally doctor` 查看解决办法。",
})

export const setUpWording: Wording<SetUpFailure> = {
  InvalidAssistantName: () => ({
    en: "A name has up to 40 letters, digits, dots, dashes and underscores, and starts with a letter or digit.",
    zh: "名字最多 40 个字符，可用字母、数字、点、连字符和下划线，且以字母或数字开头。",
  }),
  AssistantExists: ({ assistant }) => ({
    en: `There is an assistant named ${assistant} already. Choose another name.`,
    zh: `已经有名为 ${assistant} 的助手了，请换一个名字。`,
  }),
  CodexHomeMissing: homeUnusable,
  CodexHomeTaken: homeUnusable,
  CodexHomeBusy: homeUnusable,
  CodexConfigInvalid: ({ path, line }) => ({
    en: `${path} is not valid TOML at line ${line}. Correct it and try again.`,
    zh: `${path} 第 ${line} 行不是有效的 TOML，请改正后重试。`,
  }),
  HooksFileBroken: ({ path, reason }) => ({
    en: `${path} is broken (${reason}), and was left as it is. Correct it and try again.`,
    zh: `${path} 已损坏（${reason}），未作改动。请改正后重试。`,
  }),
  HooksNotLoaded: ({ path }) => ({
    en: `Codex does not load the hooks in ${path}, which was left as it is. Run \`ally record enable\` for the reason.`,
    zh: `Codex 不加载 ${path} 中的钩子，文件未作改动。请运行 \`ally record enable\` 查看原因。`,
  }),
  CodexMissing: codexUnusable,
  CodexTooOld: codexUnusable,
  CodexStartFailed: codexUnusable,
  SystemError: fileUnusable,
  BadArgument: fileUnusable,
  ConfigError: ({ message }) => ({
    en: `A setting is wrong (${message}). Correct the environment variable.`,
    zh: `设置有误（${message}），请改正对应的环境变量。`,
  }),
}
