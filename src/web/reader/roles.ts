import type { Role } from "../../domain/teamRules.ts"
import { wordsHook } from "../kit/words.ts"

export const useRoleWords = wordsHook<Record<Role, { readonly name: string; readonly may: string }>>({
  en: {
    owner: { name: "Owner", may: "Also changes roles, removes admins and owners, and can dissolve the team." },
    admin: { name: "Admin", may: "Also invites and removes members, hides shares and reads the audit trail." },
    member: { name: "Member", may: "Reads what is shared, and shares their own work." },
  },
  zh: {
    owner: { name: "所有者", may: "还可以更改角色、移除管理员和所有者、解散团队。" },
    admin: { name: "管理员", may: "还可以邀请和移除成员、隐藏共享、查看审计记录。" },
    member: { name: "成员", may: "查看已共享的内容，共享自己的工作。" },
  },
})
