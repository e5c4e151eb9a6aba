import { Download } from "lucide-react"
import type { ReactNode } from "react"
import type { TeamId } from "../../domain/recordIds.ts"
import { ExportFormat } from "../../protocol/export.ts"
import { Dialog } from "../kit/Dialog.tsx"
import { Opener } from "../kit/Opener.tsx"
import { wordsHook } from "../kit/words.ts"

const useWords = wordsHook({
  en: {
    title: "Export",
    about: "This downloads every task that you can read here, whatever the search and filters.",
    formats: { jsonl: "JSON Lines", markdown: "Markdown" },
  },
  zh: {
    title: "导出",
    about: "将下载你在这里能看到的全部任务，不受搜索和筛选影响。",
    formats: { jsonl: "JSON Lines", markdown: "Markdown" },
  },
})

/** Plain links, so that the browser streams the file to disk. */
export const Export = ({ team }: { readonly team: TeamId | undefined }): ReactNode => {
  const words = useWords()
  return (
    <Opener label={words.title} icon={Download} className="icon">
      {(close) => (
        <Dialog title={words.title} onClose={close}>
          <p>{words.about}</p>
          <div className="row">
            {ExportFormat.literals.map((format) => (
              <a
                key={format}
                className="button"
                download
                href={`/v1/export?${new URLSearchParams({ format, ...(team && { team }) })}`}
              >
                <Download />
                {words.formats[format]}
              </a>
            ))}
          </div>
        </Dialog>
      )}
    </Opener>
  )
}
