import type { ReactNode } from "react"
import { navigate } from "wouter/use-browser-location"
import { clip } from "../../domain/text.ts"
import type { Task } from "../../protocol/reads.ts"
import type { TaskShare } from "../../protocol/shares.ts"
import type { TeamName } from "../../protocol/teams.ts"
import { Confirm } from "../kit/Opener.tsx"
import { wordsHook } from "../kit/words.ts"
import { api, change, scopePath } from "./api.ts"
import { dropTasks } from "./pages.ts"

const useWords = wordsHook({
  en: {
    revoke: "Revoke share",
    revokeTitle: "Revoke this share?",
    revokes: (title: string, team: string) =>
      `${team} loses sight of “${title}” at once. You keep the task, and what follows in it is private. What someone has read or copied cannot be taken back.`,
    hide: "Hide",
    hideTitle: "Hide this task from the team?",
    hides: (title: string, team: string, owner: string) =>
      `${team} loses sight of “${title}” for good, you included. ${owner} keeps the task, and cannot share it again.`,
    delete: "Delete",
    deleteTitle: "Delete this task?",
    deletes: (title: string) =>
      `“${title}” is deleted from the server for good, for you and for any team, and can never be uploaded again. The device that recorded it keeps its own copy.`,
    extent: ({ hidden, sharedEvents, eventCount }: TaskShare): string =>
      hidden ? "hidden by an admin" : `${sharedEvents} of ${eventCount} messages shared`,
  },
  zh: {
    revoke: "撤回共享",
    revokeTitle: "撤回此共享？",
    revokes: (title: string, team: string) =>
      `“${team}”将立即看不到“${title}”。任务仍归你所有，之后的内容仅自己可见。他人已阅读或复制的内容无法收回。`,
    hide: "隐藏",
    hideTitle: "对团队隐藏此任务？",
    hides: (title: string, team: string, owner: string) =>
      `“${team}”的所有成员（包括你）将永久看不到“${title}”。${owner} 仍保留此任务，但不能再次共享。`,
    delete: "删除",
    deleteTitle: "删除此任务？",
    deletes: (title: string) =>
      `“${title}”将从服务器永久删除，你和团队都无法再看到，也不能再次上传。记录它的设备仍保留本地副本。`,
    extent: ({ hidden, sharedEvents, eventCount }: TaskShare): string =>
      hidden ? "已被管理员隐藏" : `已共享 ${eventCount} 条消息中的 ${sharedEvents} 条`,
  },
})

export const useExtentWords = (): ((share: TaskShare) => string) => useWords().extent

const TITLE_CHARACTERS = 60

interface ShareProps<Shared> {
  readonly task: Shared
  readonly team: TeamName
}

export const RevokeTask = ({ task, team }: ShareProps<Pick<Task, "id" | "title">>): ReactNode => {
  const words = useWords()
  return (
    <Confirm
      danger
      verb={words.revoke}
      title={words.revokeTitle}
      run={() => change(api.records.revokeTask({ path: { task: task.id } }))}
    >
      {words.revokes(clip(task.title, TITLE_CHARACTERS), team.name)}
    </Confirm>
  )
}

const leave = (task: Task, team?: TeamName): void => {
  navigate(scopePath(team?.id) || "/", { replace: true })
  void dropTasks(team?.id, new Set([task.id]))
}

export const HideTask = ({ task, team }: ShareProps<Task>): ReactNode => {
  const words = useWords()
  const hide = () => change(api.teams.hide({ path: { team: team.id, task: task.id } })).then(() => leave(task, team))
  return (
    <Confirm danger verb={words.hide} title={words.hideTitle} run={hide}>
      {words.hides(clip(task.title, TITLE_CHARACTERS), team.name, task.owner)}
    </Confirm>
  )
}

export const DeleteTask = ({ task }: { readonly task: Task }): ReactNode => {
  const words = useWords()
  const remove = () => change(api.records.deleteTask({ path: { task: task.id } })).then(() => leave(task))
  return (
    <Confirm danger verb={words.delete} title={words.deleteTitle} run={remove}>
      {words.deletes(clip(task.title, TITLE_CHARACTERS))}
    </Confirm>
  )
}
