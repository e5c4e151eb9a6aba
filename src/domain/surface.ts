import * as Schema from "effect/Schema"

/** One Feishu chat, `feishu:<chat id>`, or one topic in it, `feishu:<chat id>:<topic id>`. */
export const ChatSurface = Schema.TemplateLiteral("feishu:", Schema.String)
export type ChatSurface = typeof ChatSurface.Type

/** A surface whose turns the host runs for it. The terminal talks to Codex by itself. */
export const HostedSurface = Schema.Union(Schema.Literal("desk"), ChatSurface)
export type HostedSurface = typeof HostedSurface.Type

/** A place where a person works. All terminal windows are one surface, and so are all desk tabs. */
export const Surface = Schema.Union(Schema.Literal("terminal"), HostedSurface)
export type Surface = typeof Surface.Type

export const isHosted = (surface: Surface): surface is HostedSurface => surface !== "terminal"

export const isChat = (surface: Surface): surface is ChatSurface => surface.startsWith("feishu:")

export const chatSurface = (chatId: string, topicId?: string): ChatSurface =>
  topicId === undefined ? `feishu:${chatId}` : `feishu:${chatId}:${topicId}`

export const chatOf = (surface: ChatSurface): { readonly chatId: string; readonly topicId: string | undefined } => {
  const [, chatId = "", topicId] = surface.split(":")
  return { chatId, topicId }
}

/** Who reads what is said on a surface: a topic has the same readers as its group. */
export const roomOf = (surface: Surface): Surface => (isChat(surface) ? chatSurface(chatOf(surface).chatId) : surface)
