import { useQuery } from "@tanstack/react-query"
import { CircleAlert, EyeOff, Folder } from "lucide-react"
import { type ReactNode, useState } from "react"
import { TeamId } from "../../../domain/recordIds.ts"
import type { DeskProject } from "../../../protocol/desk/record.ts"
import { run } from "../../kit/client.ts"
import { Dialog, field } from "../../kit/Dialog.tsx"
import { Page } from "../../kit/Shell.tsx"
import { Empty, Loaded, Problem } from "../../kit/States.tsx"
import { wordsHook } from "../../kit/words.ts"
import { AudienceMark } from "../../record/marks.tsx"
import { api, STORED } from "../api.ts"
import { PlanDialog, useHealth } from "./parts.tsx"

const useWords = wordsHook({
  en: {
    title: "Projects",
    about: "Who sees each project's new tasks",
    none: "No project yet",
    noneHint: "A project appears here with its first recorded task.",
    excluded: "Excluded",
    share: "Share",
    revoke: "Revoke",
    exclude: "Exclude",
    include: "Include",
    excludeFolder: "Exclude a folder",
    folder: "Folder",
    team: "Team",
    noTeam: "You are in no team. Make one with `ally team create NAME`.",
    unconfirmed: "Stopped here, server confirmation pending",
    plan: {
      revoke:
        "No team will see any task of this project, and nothing queued or replayed brings one back. You keep them all.",
      exclude:
        "Nothing more of it will be captured, and what still waits is not sent. What was uploaded or shared stays.",
      include: "Its later turns will be captured again, and go where its tasks go. Nothing from in between comes back.",
    },
  },
  zh: {
    title: "项目",
    about: "各项目的新任务对谁可见",
    none: "还没有项目",
    noneHint: "项目有了第一个被记录的任务后会出现在这里。",
    excluded: "已排除",
    share: "共享",
    revoke: "撤回共享",
    exclude: "排除",
    include: "取消排除",
    excludeFolder: "排除目录",
    folder: "目录",
    team: "团队",
    noTeam: "你还没有加入团队。可以用 `ally team create NAME` 创建。",
    unconfirmed: "本机已停止，等待服务器确认",
    plan: {
      revoke: "任何团队都将看不到此项目的任务，排队或重放的内容也不会使其恢复。任务仍归你所有。",
      exclude: "此后不再记录它的任何内容，待发送的内容也不再发送。已上传或已共享的内容保持不变。",
      include: "此后的轮次会重新被记录，并按此项目的去向发送。排除期间的内容不会补回。",
    },
  },
})

interface Asking {
  readonly project: DeskProject
  readonly onClose: () => void
}

const Share = ({ project: { alias, folder }, onClose }: Asking): ReactNode => {
  const words = useWords()
  const teams = useQuery({ queryKey: ["teams"], queryFn: ({ signal }) => run(api.record.teams(), signal), gcTime: 0 })
  return (
    <PlanDialog
      title={`${words.share} · ${alias}`}
      agree={words.share}
      prepare={(form) => api.record.planShare({ payload: { folder, team: TeamId.make(field(form, "team")) } })}
      confirm={(payload) => api.record.share({ payload })}
      disabled={!teams.data?.length}
      onClose={onClose}
    >
      <Problem error={teams.error} />
      {teams.data?.length === 0 && <p>{words.noTeam}</p>}
      <div className="stack" role="radiogroup" aria-label={words.team}>
        {teams.data?.map(({ id, name }) => (
          <label key={id} className="row">
            <input type="radio" name="team" value={id} required />
            {name}
          </label>
        ))}
      </div>
    </PlanDialog>
  )
}

const setExcluded = (folder: string, excluded: boolean): Promise<void> =>
  run(api.record.setExcluded({ payload: { subject: { folder }, excluded } }))

const Row = ({ project }: Pick<Asking, "project">): ReactNode => {
  const [words, [asking, setAsking]] = [useWords(), useState<"share" | "revoke" | "exclude" | "include">()]
  const { alias, folder, excluded, team } = project
  const onClose = () => setAsking(undefined)
  const button = (deed: NonNullable<typeof asking>) => <button onClick={() => setAsking(deed)}>{words[deed]}</button>
  return (
    <li className="item setting">
      <div className="grow">
        <div className="row">
          <strong>{alias}</strong>
          {excluded ? (
            <span className="badge warning">
              <EyeOff />
              {words.excluded}
            </span>
          ) : null}
          <AudienceMark sharedWith={team} />
        </div>
        <code className="muted">{folder}</code>
      </div>
      <div className="row">
        {button("share")}
        {team && button("revoke")}
        {button(excluded ? "include" : "exclude")}
      </div>
      {asking === "share" && <Share project={project} onClose={onClose} />}
      {asking && asking !== "share" && (
        <Dialog
          title={`${words[asking]} · ${alias}`}
          onClose={onClose}
          action={{
            label: words[asking],
            danger: asking === "revoke",
            run: () =>
              asking === "revoke"
                ? run(api.record.revoke({ payload: { folder } }))
                : setExcluded(folder, asking === "exclude"),
          }}
        >
          <p>{words.plan[asking]}</p>
        </Dialog>
      )}
    </li>
  )
}

export default function ProjectsPage(): ReactNode {
  const [words, health, [excluding, setExcluding]] = [useWords(), useHealth(), useState(false)]
  const projects = useQuery({
    queryKey: [STORED, "projects"],
    queryFn: ({ signal }) => run(api.record.projects(), signal),
  })
  return (
    <Page
      title={words.title}
      facts={words.about}
      actions={<button onClick={() => setExcluding(true)}>{words.excludeFolder}</button>}
    >
      {Boolean(health.data?.unconfirmed) && (
        <p className="notice warning banner" role="status">
          <CircleAlert />
          {words.unconfirmed}
        </p>
      )}
      <Loaded query={projects}>
        {(all) =>
          all.length === 0 ? (
            <Empty icon={Folder} title={words.none}>
              <p>{words.noneHint}</p>
            </Empty>
          ) : (
            <ul className="scroll projects">
              {all.map((project) => (
                <Row key={project.id} project={project} />
              ))}
            </ul>
          )
        }
      </Loaded>
      {excluding && (
        <Dialog
          title={words.excludeFolder}
          onClose={() => setExcluding(false)}
          action={{ label: words.exclude, run: (form) => setExcluded(field(form, "folder"), true) }}
        >
          <p>{words.plan.exclude}</p>
          <label className="field">
            {words.folder}
            <input name="folder" required placeholder="~/my-project" spellCheck={false} />
          </label>
        </Dialog>
      )}
    </Page>
  )
}
