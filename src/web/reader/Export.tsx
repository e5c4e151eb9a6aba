import { useMutation } from "@tanstack/react-query"
import { Download } from "lucide-react"
import { type ReactNode, useEffect, useRef } from "react"
import type { TeamId } from "../../domain/recordIds.ts"
import { EXPORT_HEADER, ExportFormat, exportFormats } from "../../protocol/export.ts"
import { run } from "../kit/client.ts"
import { Dialog } from "../kit/Dialog.tsx"
import { Opener } from "../kit/Opener.tsx"
import { Problem } from "../kit/States.tsx"
import { wordsHook } from "../kit/words.ts"
import { api } from "./api.ts"
import { Unfit } from "./failures.ts"

const useWords = wordsHook({
  en: {
    title: "Export",
    about: "This downloads every task that you can read here, whatever the search and filters.",
    waiting: "Downloading. The file is saved once it is whole, so keep this open.",
    formats: { jsonl: "JSON Lines", markdown: "Markdown" },
  },
  zh: {
    title: "导出",
    about: "将下载你在这里能看到的全部任务，不受搜索和筛选影响。",
    waiting: "正在下载。下载完整后才会保存文件，请勿关闭此窗口。",
    formats: { jsonl: "JSON Lines", markdown: "Markdown" },
  },
})

const CUT_SHORT = {
  en: "The export was cut short, so no file was saved. Try again.",
  zh: "导出中断，未保存任何文件。请重试。",
}

/** The export without its last line, or nothing if that line did not come. */
const wholeIn = async (response: Response, format: ExportFormat): Promise<Blob | undefined> => {
  const id = response.headers.get(EXPORT_HEADER)
  if (!response.ok || id === null) return undefined
  // Unlike a text, a large blob need not be in memory.
  const [body, lastLine] = [await response.blob(), exportFormats[format].lastLine(id)]
  const ending = await body.slice(-lastLine.length - 1).text()
  return `\n${ending}`.endsWith(`\n${lastLine}`) ? body.slice(0, -lastLine.length, body.type) : undefined
}

/** A plain link would save whatever came. */
const download = async (team: TeamId | undefined, format: ExportFormat, signal: AbortSignal): Promise<void> => {
  // The plain request says why an export would be refused.
  await run(api.reads.tasks({ urlParams: { team, limit: 1 } }), signal)
  const whole = await fetch(`/v1/export?${new URLSearchParams({ format, ...(team && { team }) })}`, { signal })
    .then((response) => wholeIn(response, format))
    .catch(() => undefined)
  if (whole === undefined) throw new Unfit(CUT_SHORT)
  const href = URL.createObjectURL(whole)
  Object.assign(document.createElement("a"), { href, download: exportFormats[format].fileName }).click()
  URL.revokeObjectURL(href)
}

interface ExportProps {
  readonly team: TeamId | undefined
}

/** Closing the dialog gives the download up, as nothing could tell of its failure any more. */
const Formats = ({ team }: ExportProps): ReactNode => {
  const words = useWords()
  const running = useRef<AbortController>(null)
  useEffect(() => () => running.current?.abort(), [])
  const { mutate, isPending, error } = useMutation({
    mutationFn: (format: ExportFormat) => download(team, format, (running.current = new AbortController()).signal),
  })
  return (
    <>
      <div className="row">
        {ExportFormat.literals.map((format) => (
          <button key={format} type="button" disabled={isPending} onClick={() => mutate(format)}>
            <Download />
            {words.formats[format]}
          </button>
        ))}
      </div>
      {isPending && <p role="status">{words.waiting}</p>}
      <Problem error={error} />
    </>
  )
}

export const Export = ({ team }: ExportProps): ReactNode => {
  const words = useWords()
  return (
    <Opener label={words.title} icon={Download} className="icon">
      {(close) => (
        <Dialog title={words.title} onClose={close}>
          <p>{words.about}</p>
          <Formats team={team} />
        </Dialog>
      )}
    </Opener>
  )
}
