// The words that Baton itself writes into state files, in each file's language.
import { countMatches } from '../base/text';

export type Language = 'en' | 'zh-cn' | 'zh-tw' | 'ja';

const WORDS = {
  colon: [': ', '：', '：', '：'],
  goal: ['Goal', '目标', '目標', '目標'],
  done: ['Completed', '已完成', '已完成', '完了'],
  doing: ['In Progress', '进行中', '進行中', '作業中'],
  issues: ['Known Issues', '已知问题', '已知問題', '既知の問題'],
  next: ['Next Steps', '下一步', '下一步', '次にやること'],
  lessons: ['Lessons', '经验教训', '經驗教訓', '教訓'],
  handoffs: ['Handoffs', '交接记录', '交接記錄', '引き継ぎ記録'],
  handoff: ['Handoff', '交接', '交接', '引き継ぎ'],
  note: ['Note', '笔记', '筆記', 'メモ'],
  merged: ['Merged by Baton', 'Baton 合并', 'Baton 合併', 'Baton がマージ'],
  taskNotes: ['Task Progress', '任务进度', '任務進度', 'タスクの進捗'],
  earlierGoal: ['Earlier goal', '先前目标', '先前目標', '以前の目標'],
  earlierState: ['Earlier state', '先前状态', '先前狀態', '以前の状態'],
  atHandoff: ['at handoff', '交接时', '交接時', '引き継ぎ時'],
  check: ['Check, run by Baton', '检查（Baton 运行）', '檢查（Baton 執行）', 'チェック（Baton が実行）'],
  passed: ['passed', '通过', '通過', '成功'],
  failed: ['failed (red)', '失败（红）', '失敗（紅）', '失敗（赤）'],
  'not-run': ['not run', '未运行', '未執行', '未実行'],
  noTests: ['exit 0, no tests seen', '退出码 0，未见测试', '結束代碼 0，未見測試', '終了コード 0、テストなし'],
  newFailures: ['New failures', '新的失败', '新的失敗', '新しい失敗'],
  changed: ['Changed, according to git', '涉及文件（据 git）', '涉及檔案（據 git）', '変更（git による）'],
  outdated: ['Out of date, according to Baton', '已过时（据 Baton）', '已過時（據 Baton）', '古い記述（Baton による）'],
  why: ['Purpose', '交接原因', '交接原因', '引き継ぎの理由'],
  transcript: [
    'From the transcript, not checked',
    '摘自会话记录，未经核实',
    '摘自對話記錄，未經核實',
    '会話記録より、未確認',
  ],
  request: ['Last request', '最后的请求', '最後的請求', '最後の依頼'],
  earlierRequest: ['Request to an earlier session', '对先前会话的请求', '對先前對話的請求', '以前のセッションへの依頼'],
  edited: ['Files edited', '编辑过的文件', '編輯過的檔案', '編集したファイル'],
  lastWords: ['The agent’s last words', '代理最后的回复', '代理最後的回覆', 'エージェントの最後の発言'],
  openTask: [
    'open task in the transcript',
    '会话记录中未完成的任务',
    '對話記錄中未完成的任務',
    '会話記録の未完了タスク',
  ],
  byClaude: ['drafted by Claude', 'Claude 起草', 'Claude 起草', 'Claude の下書き'],
  claim: [
    'Drafted by Claude from the transcript, not checked',
    'Claude 据会话记录起草，未经核实',
    'Claude 據對話記錄起草，未經核實',
    'Claude が会話記録から下書き、未確認',
  ],
  claimed: ['Ticked off on its word', '据其所述勾选', '據其所述勾選', 'その申告でチェック'],
  decision: ['Decision', '决策', '決策', '決定'],
  date: ['Date', '日期', '日期', '日付'],
  reason: ['Reason', '原因', '原因', '理由'],
  userDecided: [
    'The user decided this when asked.',
    '用户在被询问时做出了此决定。',
    '使用者在被詢問時做出了此決定。',
    'ユーザーが質問に答えて決定しました。',
  ],
  status: ['Status', '状态', '狀態', 'ステータス'],
  supersededBy: ['Superseded by {{by}}', '已取代，见 {{by}}', '已取代，見 {{by}}', '廃止、後継は {{by}}'],
  rejected: ['Rejected alternative', '被否决方案', '被否決方案', '却下した案'],
  constraint: ['Constraint', '约束', '約束', '制約'],
} as const;

export type WordingKey = keyof typeof WORDS;
export type Wording = (word: WordingKey) => string;

export function wordingOf(language: Language): Wording {
  const column = ({ en: 0, 'zh-cn': 1, 'zh-tw': 2, ja: 3 } as const)[language];
  return (word) => WORDS[word][column];
}

export function translationsOf(word: WordingKey): readonly string[] {
  return WORDS[word];
}

/** The language of the headings, since Chinese notes often have English ones. The body decides the script. */
export function languageOf(headings: readonly string[], body: string): Language {
  const sample = body.slice(0, 50_000);
  const isCjk =
    headings.length > 0
      ? headings.filter((heading) => /^[^A-Za-z]*[ぁ-ヶ一-鿿]/.test(heading)).length * 3 > headings.length
      : countMatches(sample, /[ぁ-ヶ一-鿿]/g) * 4 > countMatches(sample, /[A-Za-z]/g);
  if (!isCjk) return 'en';
  if (countMatches(sample, /[ぁ-ヶ]/g) * 10 > countMatches(sample, /[一-鿿]/g)) return 'ja';
  return countMatches(sample, /[進項標當狀態問題決設計測試為個這與錄記檔開實現]/g) >
    countMatches(sample, /[进项标当状态问题决设计测试为个这与录记档开实现]/g)
    ? 'zh-tw'
    : 'zh-cn';
}
