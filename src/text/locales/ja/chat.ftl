# Model-made translation of en/chat.ftl.

pair-first = このアカウントはペアリングされていません。管理者からコードを受け取り、`{ $cmd }pair CODE` を送信してください。
pair-asked = このアカウントはペアリングされていないため、管理者に利用の許可を依頼しました。コードをお持ちの場合は、`{ $cmd }pair CODE` を送信してください。
pair-in-private = ここにコードを表示すると、誰でもあなたになりすませてしまいます。ダイレクトメッセージで依頼してください。
pair-another = ご自身の別のアカウントをペアリングするには、そのアカウントから `pair { $code }` をコマンドとして、またはメンションに続けて送信してください。コードは { $minutes } 分以内に 1 回だけ使えます。
link-made = これをブラウザーにコピーしてください。{ $minutes } 分以内に 1 回使えます：`{ $link }`
checkpoint-posted = 監査ログ：`{ $checkpoint }`
checkpoints-on = ログが増えた日には、このチャットに 1 件届きます。`nodgate audit verify --checkpoint` に渡すと照合できます。
checkpoints-off = このチャットへのチェックポイントを停止しました。
pair-wrong = コードが間違っているか、使用済みか、発行から { $minutes } 分を過ぎています。管理者が `nodgate user pair NAME` で再発行できます。
paired = { $name }（{ $role }）としてペアリングしました。依頼したい内容を伝えるか、`{ $cmd }help` を送信してください。
ask-admit = { $name } さん（{ $channel }、ID `{ $id }`）が nodgate の利用を希望しています。名前は誰でも自由に付けられるため、申請に心当たりのある相手だけを許可してください。
admit-answered =
    { $choice ->
        [admit_operator] { $name } さんがオペレーターとしての利用を許可しました。
        [admit_viewer] { $name } さんが閲覧者としての利用を許可しました。
       *[deny] { $name } さんが利用を拒否しました。
    }
admit-paired = このユーザーはその後、コードでペアリングしました。
admitted = { $name } さん、ようこそ。管理者が利用を許可しました（{ $role }）。メッセージを送り直すか、`{ $cmd }help` を送信してください。
how-use = 名前を確認するか、管理者にそのチームへの追加を依頼してください。
language-choices = `{ $cmd }language CODE` で次のいずれかを指定してください：{ $known }
language-set = ここでは日本語でお話しします。
chat-no-projects = 利用できるプロジェクトがまだありません。管理者に `nodgate init` で追加してもらうか、チームに加えてもらってください。
chat-pick-project = どのプロジェクトにしますか？`{ $cmd }use PROJECT` で次のいずれかを指定してください：{ $known }
chat-project-closed = このチャットのプロジェクトへのアクセス権がありません。管理者にチームへの追加を依頼してください。
use-current = このチャットのプロジェクトは { $project } です。すべてのカードをここで受け取る場合や切り替える場合は、`{ $cmd }use PROJECT` で次のいずれかを指定してください：{ $known }
use-done = このチャットのプロジェクトを { $project } にしました。すべてのジョブのカードがここに届きます。

command-unknown = `{ $name }` というコマンドはありません。`{ $cmd }{ $nearest }` のことですか？`{ $cmd }help` で一覧を表示できます。
command-misused = { $syntax } の形式で入力してください。
help-opening = 依頼したい内容を教えてください。プランを提案しますので、確認をお願いします。グループではメンションか返信で話しかけてください。
help-line = { $syntax } – { $purpose }

syntax-plan = `{ $cmd }plan [TEXT]`
syntax-task = `{ $cmd }task add TEXT | drop N | N after·title·brief·workflow·agent VALUE`
syntax-handoff = `{ $cmd }handoff [TEXT]`
syntax-revert = `{ $cmd }revert N`
syntax-pause = `{ $cmd }pause`
syntax-stop = `{ $cmd }stop`
syntax-close = `{ $cmd }close`
syntax-reopen = `{ $cmd }reopen`
syntax-scope = `{ $cmd }scope [project|team|global]`
syntax-responder = `{ $cmd }responder [AGENT|RESOURCE MODEL|default]`
syntax-dispatch = `{ $cmd }dispatch TEXT`
syntax-run = `{ $cmd }run`
syntax-status = `{ $cmd }status`
syntax-inbox = `{ $cmd }inbox`
syntax-jobs = `{ $cmd }jobs`
syntax-note = `{ $cmd }note #N TEXT`
syntax-job = `{ $cmd }job N`
syntax-diff = `{ $cmd }diff N`
syntax-approve = `{ $cmd }approve N`
syntax-reject = `{ $cmd }reject N REASON`
syntax-retry = `{ $cmd }retry N [agent:NAME] [HINT]`
syntax-raise = `{ $cmd }raise N`
syntax-cancel = `{ $cmd }cancel N`
syntax-usage = `{ $cmd }usage [day|job|agent|person|model|scores|csv]`
syntax-use = `{ $cmd }use PROJECT`
syntax-new = `{ $cmd }new`
syntax-language = `{ $cmd }language [CODE]`
syntax-admit = `{ $cmd }admit N operator|viewer|no`
syntax-accept = `{ $cmd }accept [N]`
syntax-allow = `{ $cmd }allow N`
syntax-deny = `{ $cmd }deny N`
syntax-pair = `{ $cmd }pair [CODE]`
syntax-link = `{ $cmd }link`
syntax-checkpoints = `{ $cmd }checkpoints [on|off]`
syntax-help = `{ $cmd }help`

menu-plan = プランを依頼、または確認待ちのプランを表示
menu-dispatch = プランなしでジョブを開始
menu-run = 確認待ちのプランを実行、または一時停止を解除
menu-task = 確認待ちのプランを変更、または新規作成
menu-handoff = この会話全体から 1 件のジョブを開始
menu-revert = マージ済みのジョブを取り消す
menu-pause = 新しいジョブを止め、実行中のものは続行
menu-stop = 実行中と待機列のジョブをキャンセル
menu-accept = プロジェクトのまとめ、またはジョブの既知の失敗を受け入れる
menu-close = プロジェクトを終了する
menu-reopen = プロジェクトを計画段階に戻す
menu-scope = この会話の範囲を選ぶ
menu-responder = ここで答えるエージェントやモデルを選ぶ
menu-status = 未完了のジョブを表示
menu-inbox = 判断待ちの項目を表示
menu-jobs = 最近のジョブを一覧表示
menu-note = ジョブの後続ステージにメモを残す
menu-job = ジョブのカードを表示
menu-diff = ジョブのパッチを取得
menu-approve = ジョブを承認
menu-reject = 理由を添えてジョブを差し戻し
menu-retry = 停止中のジョブを再試行
menu-raise = 停止中のジョブの予算を増額
menu-cancel = ジョブをキャンセル
menu-usage = 予算と使用額を表示
menu-use = このチャットのプロジェクトを選択
menu-new = 新しい会話を開始
menu-language = このチャットの言語を選択
menu-pair = コードでこのアカウントをペアリング、または別のアカウント用のコードを取得
menu-link = ブラウザーでサインインするリンクを取得
menu-checkpoints = 監査ログのチェックポイントを毎日ここに投稿
menu-help = コマンドを一覧表示

status-idle = { $project } ({ $state })：実行中や待機中のジョブはありません。
status-busy = { $project } ({ $state })：未完了のジョブ
project-state =
    { $state ->
        [planning] 🔵 計画中
        [ready] 🟡 準備完了
        [running] 🟢 実行中
        [paused] ⏸️ 一時停止
        [maintenance] 🟠 保守
       *[closed] ⚫ 終了
    }
order-done =
    { $project }：{ $state }。{ $order ->
        [pause] 実行中のジョブは続行し、ほかは `{ $cmd }run` まで開始しません。
        [stop] 実行中と待機列のジョブをキャンセルしました。ブランチは残ります。
        [accept] 受け入れました。
        [close] `{ $cmd }reopen` で再開できます。
       *[other] 作業を再開できます。
    }
list-more = ほかにもあります。`nodgate jobs` ですべて表示できます。
jobs-heading =
    { $count ->
        [0] { $project } にはまだジョブがありません。依頼したい内容を教えてください。
       *[other] { $project }：最近のジョブ
    }
job-line = #{ $job } { $title } · { $state } · { $cost }
usage-line = { $name } · { $cost } · { $requests } 回 · { $precision }
usage-precision =
    { $precision ->
        [metered] 実測
        [estimated] 推定
        [orphaned] 確保額で計上
        [unmetered] 計測なし
       *[other] 自己申告
    }
usage-heading = { $project } の { $month } の支出は { $cost } です。
usage-more = 続きがあります。`{ $cmd }usage csv` ですべて取得できます。
usage-how = 今月の内訳は `day`、`job`、`agent`、`person`、`model`、`csv` を付けてください。`{ $cmd }usage scores` でエージェントを比較できます。
usage-caption = { $project } の今月の支出
score-heading =
    { $count ->
        [0] { $project } に終了したジョブはまだありません。
       *[other] { $project } でのエージェントの成績：
    }
score-line = { $agent } · { $jobs } 件中 { $percent }% が一発合格 · マージ { $merged } 件、1 件あたり { $cost }
usage-none = { $project } にはまだ予算がありません。管理者が `nodgate grant add RESOURCE project:{ $project }` で設定できます。
inbox-heading =
    { $count ->
        [0] 判断待ちの項目はありません。
       *[other] 判断待ちが { $count } 件あります{ $more ->
            [0] ：
           *[other] 。古い順に { $shown } 件を表示します：
        }
    }
new-done = 新しい会話を開始しました。ジョブには影響しません。
decided =
    { $choice ->
        [approve] #{ $job } を承認しました。
        [reject] #{ $job } を理由を添えて差し戻しました。
        [retry] #{ $job } を再開しました。
        [raise] #{ $job } の予算を増額して再開しました。
       *[cancel] #{ $job } をキャンセルしました。
    }
answer-too-early = このメッセージは現在の確認より前に送信されたため、無効です。カードを確認してから、もう一度送信してください。
note-too-late = #{ $job } は終了しているため、メモは読まれません。新しいジョブを開始してください。
offer-follow-up = #{ $job } は終了しています。#{ $job } の内容を引き継いだ新しいジョブで対応できます。一から始めるには `{ $cmd }dispatch TEXT` を送ってください。
follow-up-exists = そのメモはすでに #{ $job } で対応しています。
note-taken =
    { $status ->
        [waiting] #{ $job } にメモしました。承認待ちのため、却下した場合にのみエージェントに届きます。
        [blocked] #{ $job } にメモしました。ジョブの再開時にエージェントに届きます。
       *[other] #{ $job } にメモしました。作業中のエージェントにはすぐに、以降の各ステージにも届きます。
    }
answer-taken = #{ $job } のエージェントに回答を伝えました。

no-planner = { $project } にはプランナーがいません。`{ $cmd }dispatch TEXT` を使うか、管理者に `nodgate role-assign { $project } AGENT planner` の実行を依頼してください。
planner-busy = このチャットには、プランナーが未回答のメッセージが { $count } 件あります。回答が済んでから送り直してください。
planner-failed = 回答できませんでした。{ $why }
planner-silent = モデルの応答が空でした。もう一度試すか、言い方を変えてみてください。
planner-bad-plan = エージェントが残したプランは使えません：{ $cause }
planner-attachment = そのファイルを外すか、読み取れるファイルに替えて、メッセージを送り直してください。
plan-none = 確認待ちのプランはありません。やりたいことを伝えるか、`{ $cmd }task add TEXT` で作成してください。
plan-unknown = プラン { $plan } はありません。`nodgate plan list` で一覧できます。
plan-size = プランのタスクは 1〜{ $most } 件です。多い場合は分割し、空にする場合は破棄してください。
plan-task-empty = 各タスクにはタイトルと説明が必要です。
plan-after-unknown = 「{ $title }」の前提タスクがプランにありません。`after` は 0 から数えます。
plan-circle = タスクが循環して待ち合うため、「{ $title }」を開始できません。依存を 1 つ外してください。
plan-task-unknown = タスク { $task } はありません。番号は 1〜{ $count } です。
card-plan = { $project } のプラン
plan-after = （{ $tasks } の後）
plan-workflow = （ワークフロー { $name }）
plan-agent = （エージェント { $name }）
plan-estimate = 過去 { $count } 件のジョブからの見積もりは約 { $cost } です。
ask-plan = この { $count } 件のタスクを実行しますか？プランを変更する場合は、変更点を教えてください。
plan-replaced = このプランは置き換えられました。
plan-started = { $name } さんがこのプランを実行しました。
plan-running = プランを実行中です。進捗はカードに表示されます。
plan-tally =
    { $total } 件中 { $done } 件完了{ $cancelled ->
        [0] {""}
       *[other] 、{ $cancelled } 件キャンセル
    } · { $cost }
card-summary = { $project }：すべてのタスクが終わりました
ask-summary = { $tally }。受け入れますか？
summary-accepted = { $name } さんが受け入れました
summary-none = { $project } に受け入れ待ちのまとめはありません。ジョブの既知の失敗なら `{ $cmd }accept N` です。
handoff-empty = ここではまだ何も話していません。スレッドでの会話ならそこでメンションするか、`{ $cmd }dispatch TEXT` を送ってください。
scope-is = この会話の範囲は{ $scope }です。
scope-project = プロジェクト { $name }
scope-team = チーム { $name } のプロジェクト
scope-global = すべてのプロジェクト
scope-empty = その範囲にはここで話せるプロジェクトがありません。`{ $cmd }scope team NAME` で所属チームを指定するか、`{ $cmd }scope project` を送ってください。
scope-too-wide = 作業は 1 つのプロジェクトに属します。先に `{ $cmd }scope project` を送ってください。
responder-is = ここでは{ $name }が答えます。
responder-usual = プロジェクトのプランナー
responder-named = `{ $name }`
responder-needs-model = { $agent } は 1 つのプロジェクトについてのみ答えられます。`{ $cmd }responder RESOURCE MODEL` でモデルを選ぶか、`{ $cmd }scope project` を送ってください。
plan-discarded = { $name } さんがこのプランを破棄しました。

choice-approve = 承認
choice-reject = 差し戻し
choice-run = プラン実行
choice-discard = 破棄
choice-retry = 再試行
choice-accept = 既知の失敗を許容
choice-sign_off = 受け入れる
choice-pause = 一時停止
choice-resume = 再開
choice-back = このメモを付けて差し戻す
choice-follow = フォローアップを開始
retry-with = { $agent } に任せる
choice-raise = 予算増額
choice-cancel = キャンセル
choice-admit_operator = オペレーターで許可
choice-admit_viewer = 閲覧者で許可
choice-deny = 拒否
choice-allow = 今回だけ許可
choice-skip = 任せる
allow-host = { $host } を許可
host-allowed = { $project } の実行から { $host } に接続できるようになりました。
choice-stop = キャンセル
choice-details = 詳細
choice-diff = 差分
choice-output = 出力
typed-choice = `{ $cmd }{ $choice } { $job }`
typed-admit =
    { $choice ->
        [admit_operator] `{ $cmd }admit { $id } operator`
        [admit_viewer] `{ $cmd }admit { $id } viewer`
       *[deny] `{ $cmd }admit { $id } no`
    }
button-unknown = このボタンはあなた宛てではないか、すでに無効です。
ask-reason = #{ $job } を差し戻す理由を教えてください。ここに送る次のメッセージがエージェントに伝わります。
ask-reason-dialog = #{ $job } を差し戻す理由を教えてください。
reason-too-late = 理由は反映されませんでした。{ $why }
attention-approval = #{ $job } の承認をお願いします。
attention-reminder = #{ $job } はまだ承認待ちです。確認をお願いします。
attention-escalation = 管理者の方へ：#{ $job } が長時間承認待ちのままです。承認者を探すか、キャンセルしてください。
attention-stop = #{ $job } が停止しました。対応をお願いします。
attention-pull = #{ $job } のプルリクエストをレビューできます。
attention-summary = すべてのタスクが終わりました。まとめを確認してください。
diff-heading = #{ $job }（{ $commit } 時点）
diff-file = `{ $path }` +{ $added } −{ $removed }
diff-more-files = ほか { $count } ファイル
diff-caption = #{ $job } のパッチ全体（`{ $commit }` 時点）
answer-caption = 回答の全文
picture-caption = #{ $job } の画像
diff-too-large = #{ $job } のパッチは大きすぎて送信できません。変更はブランチ `{ $branch }` にあり、`nodgate diff { $job }` で表示できます。
output-caption = #{ $job } の出力
output-gone = #{ $job } はすでに先に進んでいます。出力は実行履歴に残っており、`nodgate runs --job { $job }` で一覧を表示できます。

attachments-too-many = 1 件のメッセージに添付できるファイルは { $most } 個までです。数を減らすか、リポジトリに入れてください。
attachment-unread = { $name } を読み取れません。{ $why }
attachment-too-large = サイズが { $megabytes } MB を超えています。
attachment-picture-large = モデルが扱える画像は 3.9 MB までです。トリミングするか、JPEG で保存してください。
attachment-unsupported = 読み取れるのは、PNG・JPEG・GIF・WebP の画像、PDF、UTF-8 のテキストです。
attachment-pdf-scanned = テキストが含まれていないため、スキャンした文書と思われます。各ページを画像として送信してください。
attachment-pdf-broken = 暗号化されているか、破損しているか、複雑すぎます。代わりに内容をテキストで送信してください。
attachment-unfetched = チャットプラットフォームから取得できませんでした：{ $cause }。
