# Model-made translation of en/chat.ftl.

pair-first = 此帳號尚未配對。請向管理員索取配對碼，再傳送 `{ $cmd }pair CODE`。
pair-asked = 此帳號尚未配對，我已請管理員允許你加入。若你有配對碼，請傳送 `{ $cmd }pair CODE`。
pair-in-private = 這裡的任何人拿到配對碼都能冒用你的身分。請私訊我索取。
pair-another = 若要配對你的另一個帳號，請用該帳號傳送 `pair { $code }` 給我，可當成指令傳送，或先提及我再輸入。配對碼只能使用一次，{ $minutes } 分鐘內有效。
link-made = 請把這個複製到瀏覽器。{ $minutes } 分鐘內可使用一次：`{ $link }`
checkpoint-posted = 稽核紀錄：`{ $checkpoint }`
checkpoints-on = 紀錄有新增時，這個聊天每天會收到一個檢查點。將它交給 `nodgate audit verify --checkpoint` 即可核對。
checkpoints-off = 這個聊天不再收到檢查點。
pair-wrong = 配對碼錯誤、已使用過，或已超過 { $minutes } 分鐘。管理員可用 `nodgate user pair NAME` 重新產生。
paired = 已配對為 { $name }（{ $role }）。請告訴我你想做什麼，或傳送 `{ $cmd }help`。
ask-admit = { $name }（{ $channel }，ID `{ $id }`）想使用 nodgate。名稱任何人都能隨意取，請只允許你確知會來申請的人加入。
admit-answered =
    { $choice ->
        [admit_operator] { $name } 已允許對方以操作員身分加入。
        [admit_viewer] { $name } 已允許對方以檢視者身分加入。
       *[deny] { $name } 已拒絕對方加入。
    }
admit-paired = 對方後來已用配對碼完成配對。
admitted = { $name }，歡迎。管理員已允許你加入（{ $role }）。請再傳一次你的訊息，或傳送 `{ $cmd }help`。
how-use = 請檢查名稱，或請管理員將你加入該專案的團隊。
language-choices = 請傳送 `{ $cmd }language CODE`，可選：{ $known }。
language-set = 我會在這裡使用繁體中文。
chat-no-projects = 目前沒有你能使用的專案。管理員可用 `nodgate init` 新增專案，或將你加入團隊。
chat-pick-project = 要用哪個專案？請傳送 `{ $cmd }use PROJECT`，可選：{ $known }。
chat-project-closed = 你無權存取此聊天室的專案。請管理員將你加入該專案的團隊。
use-current = 此聊天室的專案是 { $project }。若要在這裡接收它的所有卡片或切換專案，請傳送 `{ $cmd }use PROJECT`，可選：{ $known }。
use-done = 此聊天室的專案已設為 { $project }，會收到它所有工作的卡片。

command-unknown = 沒有 `{ $name }` 這個指令。你是指 `{ $cmd }{ $nearest }` 嗎？`{ $cmd }help` 可列出所有指令。
command-misused = 正確用法：{ $syntax }。
help-opening = 告訴我你想做什麼，我會提出計畫讓你確認。在群組中，請提及我或回覆我的訊息。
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

menu-plan = 要求擬定計畫，或顯示待確認的計畫
menu-dispatch = 略過規劃，直接開始工作
menu-run = 執行待確認的計畫，或結束暫停
menu-task = 修改待確認的計畫，或建立新計畫
menu-handoff = 以整段對話開始一項工作
menu-revert = 還原已合併的工作
menu-pause = 不再開始新工作，執行中的照常完成
menu-stop = 取消執行中與排隊中的工作
menu-accept = 驗收專案摘要，或接受工作的已知失敗
menu-close = 關閉專案，不再接受新工作
menu-reopen = 讓專案回到規劃
menu-scope = 選擇這段對話的範圍
menu-responder = 選擇在這裡回答的代理或模型
menu-status = 顯示未完成的工作
menu-inbox = 顯示待決定的事項
menu-jobs = 列出最近的工作
menu-note = 留言給工作的後續階段
menu-job = 顯示工作的卡片
menu-diff = 取得工作的修補檔
menu-approve = 核准工作
menu-reject = 附上原因退回工作
menu-retry = 重試已停止的工作
menu-raise = 提高已停止工作的預算
menu-cancel = 取消工作
menu-usage = 顯示預算與花費
menu-use = 選擇此聊天室的專案
menu-new = 開始新對話
menu-language = 選擇此聊天室的語言
menu-pair = 以配對碼配對此帳號，或為另一個帳號取得配對碼
menu-link = 取得可登入瀏覽器的連結
menu-checkpoints = 每天在這裡張貼稽核紀錄的檢查點
menu-help = 列出指令

status-idle = { $project } ({ $state })：沒有執行中或等待中的工作。
status-busy = { $project } ({ $state })：未完成的工作
project-state =
    { $state ->
        [planning] 🔵 規劃中
        [ready] 🟡 就緒
        [running] 🟢 執行中
        [paused] ⏸️ 已暫停
        [maintenance] 🟠 維護中
       *[closed] ⚫ 已關閉
    }
order-done =
    { $project }：{ $state }。{ $order ->
        [pause] 執行中的工作會完成，其餘在 `{ $cmd }run` 之前不會開始。
        [stop] 執行中與排隊中的工作已取消，分支保留。
        [accept] 你已驗收。
        [close] `{ $cmd }reopen` 可重新開啟。
       *[other] 可以繼續工作了。
    }
list-more = 還有更多。`nodgate jobs` 可列出全部。
jobs-heading =
    { $count ->
        [0] { $project } 還沒有任何工作。請告訴我你想做什麼。
       *[other] { $project }：最近的工作
    }
job-line = #{ $job } { $title } · { $state } · { $cost }
usage-line = { $name } · { $cost } · { $requests } 次呼叫 · { $precision }
usage-precision =
    { $precision ->
        [metered] 實測
        [estimated] 估計
        [orphaned] 以預留額計
        [unmetered] 未計量
       *[other] 自行回報
    }
usage-heading = { $project } 在 { $month } 已花費 { $cost }。
usage-more = 還有更多。`{ $cmd }usage csv` 有完整內容。
usage-how = 本月明細請加上 `day`、`job`、`agent`、`person`、`model` 或 `csv`。`{ $cmd }usage scores` 可比較各代理。
usage-caption = { $project } 本月的花費
score-heading =
    { $count ->
        [0] { $project } 還沒有結束的工作。
       *[other] 各代理在 { $project } 的表現：
    }
score-line = { $agent } · { $jobs } 項中 { $percent }% 一次通過 · 合併 { $merged } 項，每項 { $cost }
usage-none = { $project } 還沒有預算。管理員可用 `nodgate grant add RESOURCE project:{ $project }` 設定。
inbox-heading =
    { $count ->
        [0] 沒有等你決定的事項。
       *[other] 有 { $count } 件事項待決定{ $more ->
            [0] ：
           *[other] 。以下是最早的 { $shown } 件：
        }
    }
new-done = 已開始新對話。工作不受影響。
decided =
    { $choice ->
        [approve] 你已核准 #{ $job }。
        [reject] 你已退回 #{ $job }，並附上了原因。
        [retry] #{ $job } 已恢復執行。
        [raise] #{ $job } 已提高預算並恢復執行。
       *[cancel] #{ $job } 已取消。
    }
answer-too-early = 這則訊息是在目前的問題提出之前送出的，因此無效。請查看卡片後重新送出。
note-too-late = #{ $job } 已結束，留言不會被讀取。請派發新的工作。
offer-follow-up = #{ $job } 已結束。可以由一個了解 #{ $job } 內容的新工作來做，或傳送 `{ $cmd }dispatch TEXT` 重新開始。
follow-up-exists = 那則備註已經由 #{ $job } 跟進。
note-taken =
    { $status ->
        [waiting] 已為 #{ $job } 記下。它正在等待核准，所以只有在你退回時代理才會看到。
        [blocked] 已為 #{ $job } 記下。工作繼續時代理就會看到。
       *[other] 已為 #{ $job } 記下。正在工作的代理會立即收到，之後的每個階段也會。
    }
answer-taken = #{ $job } 的代理已收到你的回答。

no-planner = { $project } 沒有規劃代理。請使用 `{ $cmd }dispatch TEXT`，或請管理員執行 `nodgate role-assign { $project } AGENT planner`。
planner-busy = 規劃代理在此聊天室還有 { $count } 則訊息尚未回覆。請等它處理完再傳一次。
planner-failed = 我無法回覆。{ $why }
planner-silent = 模型傳回了空白回覆。請再試一次，或換個說法。
planner-bad-plan = 代理留下的計畫無法使用：{ $cause }
planner-attachment = 請移除該檔案，或換成我能讀取的檔案，再傳一次訊息。
plan-none = 這裡沒有待確認的計畫。請告訴我要做什麼，或用 `{ $cmd }task add TEXT` 建立。
plan-unknown = 沒有計畫 { $plan }。`nodgate plan list` 可列出計畫。
plan-size = 計畫需有 1 到 { $most } 項任務。太大請拆分，清空請直接捨棄。
plan-task-empty = 每項任務都需要標題與說明。
plan-after-unknown = 「{ $title }」排在計畫中不存在的任務之後。`after` 從 0 起算。
plan-circle = 任務互相等待形成循環，「{ $title }」永遠無法開始。請移除其中一項依賴。
plan-task-unknown = 沒有任務 { $task }。此計畫的編號是 1 到 { $count }。
card-plan = { $project } 的計畫
plan-after = （在 { $tasks } 之後）
plan-workflow = （流程 { $name }）
plan-agent = （代理 { $name }）
plan-estimate = 依過去 { $count } 項工作估計，約 { $cost }。
ask-plan = 要執行這 { $count } 項任務嗎？若要修改計畫，直接告訴我怎麼改。
plan-replaced = 此計畫已被取代。
plan-started = { $name } 執行了此計畫。
plan-running = 計畫執行中，進度顯示在計畫卡片上。
plan-tally =
    已完成 { $done }/{ $total }{ $cancelled ->
        [0] {""}
       *[other] ，取消 { $cancelled }
    } · { $cost }
card-summary = { $project }：所有任務都已結束
ask-summary = { $tally }。要驗收嗎？
summary-accepted = { $name } 已驗收
summary-none = { $project } 沒有待驗收的摘要。若是工作的已知失敗，請加上編號：`{ $cmd }accept N`。
handoff-empty = 這裡還沒有和我討論過。若在討論串中，請在那裡提及我；或傳送 `{ $cmd }dispatch TEXT`。
scope-is = 這段對話的範圍是{ $scope }。
scope-project = 專案 { $name }
scope-team = 團隊 { $name } 的專案
scope-global = 所有專案
scope-empty = 該範圍沒有你能在此討論的專案。請用 `{ $cmd }scope team NAME` 指定你的團隊，或傳送 `{ $cmd }scope project`。
scope-too-wide = 工作只屬於一個專案，而這段對話範圍更大。請先傳送 `{ $cmd }scope project`。
responder-is = 這裡由{ $name }回答。
responder-usual = 專案的規劃者
responder-named = `{ $name }`
responder-needs-model = { $agent } 只能回答單一專案的問題。請用 `{ $cmd }responder RESOURCE MODEL` 選擇模型，或傳送 `{ $cmd }scope project`。
plan-discarded = { $name } 已捨棄此計畫。

choice-approve = 核准
choice-reject = 退回
choice-run = 執行計畫
choice-discard = 捨棄
choice-retry = 重試
choice-accept = 接受已知的失敗
choice-sign_off = 驗收
choice-pause = 暫停
choice-resume = 繼續
choice-back = 附上這則備註退回
choice-follow = 開始後續工作
retry-with = 交給 { $agent }
choice-raise = 提高預算
choice-cancel = 取消
choice-admit_operator = 加為操作員
choice-admit_viewer = 加為檢視者
choice-deny = 拒絕
choice-allow = 允許一次
choice-skip = 讓它決定
allow-host = 允許 { $host }
host-allowed = { $project } 的執行現在可以連到 { $host }。
choice-stop = 取消
choice-details = 詳細內容
choice-diff = 差異
choice-output = 輸出
typed-choice = `{ $cmd }{ $choice } { $job }`
typed-admit =
    { $choice ->
        [admit_operator] `{ $cmd }admit { $id } operator`
        [admit_viewer] `{ $cmd }admit { $id } viewer`
       *[deny] `{ $cmd }admit { $id } no`
    }
button-unknown = 你無法使用這個按鈕，或它已失效。
ask-reason = 退回 #{ $job } 的原因是什麼？你在這裡的下一則訊息會轉給代理。
ask-reason-dialog = 退回 #{ $job } 的原因是什麼？
reason-too-late = 你提供的原因未被採用。{ $why }
attention-approval = #{ $job } 已就緒，等你核准。
attention-reminder = #{ $job } 仍在等你核准。
attention-escalation = 管理員請注意：#{ $job } 已等待核准很久。請找人核准，或將它取消。
attention-stop = #{ $job } 已停止，需要你處理。
attention-pull = #{ $job } 的拉取請求可以審查了。
attention-summary = 所有任務都已結束，摘要等你驗收。
diff-heading = #{ $job }（{ $commit }）
diff-file = `{ $path }` +{ $added } −{ $removed }
diff-more-files = 還有 { $count } 個檔案
diff-caption = #{ $job }（`{ $commit }`）的完整修補檔
answer-caption = 完整回覆
picture-caption = 來自 #{ $job } 的圖片
diff-too-large = #{ $job } 的修補檔太大，無法傳送。變更在分支 `{ $branch }` 上，可用 `nodgate diff { $job }` 查看。
output-caption = #{ $job } 的輸出
output-gone = #{ $job } 已有新進展。`nodgate runs --job { $job }` 可列出它的執行紀錄，輸出都保留在其中。

attachments-too-many = 一則訊息最多可附上 { $most } 個檔案。請減少檔案數量，或將檔案放進儲存庫。
attachment-unread = 無法讀取 { $name }。{ $why }
attachment-too-large = 檔案超過 { $megabytes } MB。
attachment-picture-large = 模型只接受 3.9 MB 以內的圖片。請裁切圖片，或另存為 JPEG。
attachment-unsupported = 我能讀取 PNG、JPEG、GIF 和 WebP 圖片、PDF，以及 UTF-8 文字。
attachment-pdf-scanned = 檔案中沒有文字，可能是掃描檔。請將各頁以圖片傳送。
attachment-pdf-broken = 檔案已加密、已損毀或過於複雜。請改傳其中的文字。
attachment-unfetched = 聊天平台未提供該檔案：{ $cause }。
