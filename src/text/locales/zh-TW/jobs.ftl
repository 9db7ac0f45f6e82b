# Model-made translation of en/jobs.ftl.

card-job = #{ $job } { $title }
card-origin = { $project } · { $name }
card-cost = { $cost } / { $cap }
card-reworks = 已重做 { $count } 次
card-diff = { $files } 個檔案，+{ $added } −{ $removed }
card-approved = 已由 { $name } 核准
card-approvals = 已有 { $given } 人核准，共需 { $needed } 人
card-approvers = 可核准者：{ $names }
card-not-requester = { $name } 不能核准自己的工作
card-refused = 🚫 沙箱拒絕連線：`{ $hosts }`
card-how-to-allow = 管理員可以執行 `nodgate project set { $project } --host { $host }`
tests-counted =
    { $count ->
        [0] 測試指令成功，但未執行任何測試
       *[other] { $count } 項測試通過
    }
tests-passed = 測試通過
tests-flaky = { $result }，但重跑後才通過（不穩定）
metric-met = { $stage }：量測值 { $value }
base-fails = 基底提交也無法通過這個關卡。
base-fails-otherwise = ⚠️ 基底提交也無法通過這個關卡，但輸出不同，這個工作可能還弄壞了別的。完整輸出裡兩者都有。
base-passes = 基底提交可以通過這個關卡。
checks-changed = ⚠️ 這個工作修改了既有的檢查：`{ $files }`
known-failure = ⚠️ { $stage } 的關卡未通過，已被接受為已知的失敗。
tests-none = 未執行測試
agent-said = 代理表示：「{ $words }」
review-said = 審查：「{ $words }」
review-passed = 審查通過
review-earlier = 審查的是較早的提交 `{ $commit }`

job-status =
    { $status ->
        [queued] 排隊中
        [running] 執行中
        [waiting] 等待核准
        [blocked] 已停止
        [done] 已完成
       *[cancelled] 已取消
    }
doing-start = 排隊中
doing-queued = 正在等待空位
doing-after = 將在 { $jobs } 完成後開始
doing-stage = 正在進行 { $stage }
doing-fix = { $agent } 正在處理，階段：{ $stage }
doing-stage-short = { $stage } 階段
doing-activity = { $agent }：`{ $what }`
doing-question = { $agent } 正在等待回答：`{ $words }`
doing-tests = 正在執行測試
doing-asking = 等待核准
doing-merge = 正在合併
doing-offered = 等待拉取請求被合併
pull-number = 拉取請求 { $number }
pull-checks-running = 檢查尚未完成
pull-checks-passed = 檢查已通過
pull-body = 由 nodgate 為工作 { $job } 開啟。失敗的檢查與具推送權限者的審查意見會交回代理。

    { $details }
done-merged = 已合併為 `{ $commit }`
done-on-branch = 已完成。成果在分支 `{ $branch }` 上。
done-unchanged = 已完成。沒有任何變更，因此沒有可交付的內容。
cancelled = 已取消。
cancelled-on-branch = 已取消。目前的成果在分支 `{ $branch }` 上。
cancelled-pull = 已取消，拉取請求也一併關閉。成果在分支 `{ $branch }`。

ask-merge = 要將 `{ $commit }` 合併到 { $branch } 嗎？
ask-push = 要將 `{ $commit }` 推送到遠端的 { $branch } 嗎？
ask-pull = 要為 `{ $commit }` 向 { $branch } 開啟拉取請求嗎？
ask-pull-again = 要將拉取請求更新為 `{ $commit }` 嗎？
ask-stage = 要核准 { $stage } 階段（`{ $commit }`）嗎？
ask-vouch = 要核准 `{ $commit }` 中修改過的檢查嗎？
ask-close = 此工作沒有任何變更。要關閉嗎？
ask-question = #{ $job }：{ $agent } 問：{ $words }
ask-permission = #{ $job }：{ $agent } 請求許可：`{ $words }`
question-how = 若要自行作答，請回覆這則訊息，或傳送 `{ $cmd }note #{ $job } TEXT`。
question-answered =
    { $choice ->
        [answer] { $name } 回答：{ $words }
        [allow] { $name } 已允許一次
        [deny] { $name } 已拒絕
       *[skip] { $name } 交由代理決定。
    }
question-withdrawn = 代理已不再等待這個回答。

failure-tests = 測試失敗
failure-metric = 量測值未達門檻
failure-guard = 關卡只因檢查被修改或略過才通過
failure-setup = 測試指令無法執行（環境設定問題）
failure-review = 審查者要求修改
failure-rejected = 已由 { $name } 退回
failure-conflict = 變更與基底分支衝突
failure-checks = 拉取請求的檢查失敗
failure-comments = { $name } 的審查意見
fixing = { $what }。正在重做：
fixing-cycle = { $what }。正在重做（第 { $cycle } 輪，最多 { $most } 輪）：
stop-cycles =
    { $what }，{ $count ->
        [0] 且此階段不允許重做
       *[other] 重做 { $count } 次後依然如此
    }。重試會再次送回重做。
stop-setup = 測試指令仍然無法執行。請允許它需要的主機、在服務的機器上安裝缺少的東西，或用 `nodgate project set` 修正測試或準備指令，然後重試。
stop-paused = 已暫停。{ $why } 屆時工作會自動繼續；按重試可立即嘗試。
stop-outage = { $why } 工作會在 { $time } 自動重試；按重試可立即嘗試。
agent-resting = { $agent } 遇到速率上限、配額上限或服務中斷，直到 { $time }（「{ $said }」）。
stop-leaked = { $agent } 把它的登入憑證寫進了檔案，因此這次執行的內容都沒有提交。重試會從上一個提交重新開始。
stop-blocked = { $what }，此階段會停下等人處理。重試會送回重做。
stop-no-writer = { $what }，且先前沒有能修改檔案的階段。重試會重新執行此階段。
stop-attachment = { $problem }重試會略過該檔案，直接執行此工作。
stop-dependency = 此工作所依賴的 #{ $job } 已取消。重試會略過它，直接執行此工作。
stop-exited = { $agent } 已結束，結束碼為 { $status }。
stop-failed = { $agent } 無法完成。{ $cause }
stop-key-refused = 供應商拒絕了 { $resource } 的金鑰：{ $said } 管理員可以用 `nodgate resource test { $resource }` 檢查，然後重試。
stop-deadline = { $agent } 達到 { $seconds } 秒的時限，已被停止。目前的成果已保留。
stop-no-verdict = { $agent } 的審查未以 `VERDICT: PASS` 或 `VERDICT: FAIL` 結尾，沒有結論一律不算通過。

job-unknown = 找不到工作 #{ $job }。`{ $cmd }jobs` 可列出工作。
run-unknown = 找不到執行紀錄 { $run }。`nodgate runs` 可列出執行紀錄。
job-out-of-turn = 現在無法對 #{ $job } 執行此操作：它的狀態是「{ $status }」。
job-not-asking =
    #{ $job } 的狀態是「{ $status }」，因此{ $choice ->
        [raise] 沒有可提高的工作預算
       *[other] 無法執行 { $choice }
    }。`{ $cmd }job { $job }` 可查看它需要什麼。
brief-size = 工作需要一段說明來描述要做什麼，大小上限為 { $megabytes } MB。
note-size = 備註或原因的上限為 { $kilobytes } KB。請縮短後再傳送。
diff-empty = #{ $job } 目前還沒有任何變更。
revert-unmerged = #{ $job } { $status }且未合併任何內容，沒有可還原的。
revert-exists = #{ $other } 已在還原 #{ $job }。
revert-gone = `{ $commit }` 已不在 { $branch } 的歷史中。請取消此工作，另派一項並說明要還原什麼。
reject-needs-reason = 請說明原因，代理才能修正：`{ $cmd }reject { $job } REASON`。
answer-needs-words = 回答需要文字：`{ $cmd }note { $job } TEXT`。
no-engineer = { $project } 沒有工程師代理。管理員可用 `nodgate role-assign { $project } AGENT engineer` 指派。
no-test-command = { $stage } 階段要執行測試，但 { $project } 沒有測試指令。管理員可用 `nodgate project set { $project } --test COMMAND` 設定。
approval-named = 只有這些人可以回應：{ $names }。
approval-own = 此工作是你提出的，必須由其他人核准。
approval-twice = 你已經核准過了，還需要其他人核准。
approval-impossible = { $stage } 階段需要 { $needed } 人核准，但能核准的有 { $able } 人。管理員可將核准者加為操作員，或修改範本。
decision-unknown = 找不到這件事項。`{ $cmd }inbox` 可列出待決定的事項。
decision-stale = 這已不適用：計畫或工作已有新進展。
decision-already =
    { $name } 已經{ $choice ->
        [approve] 核准
        [reject] 退回
        [run] 執行
        [discard] 捨棄
        [retry] 重試
        [raise] 提高預算
        [admit_operator] 回應
        [admit_viewer] 回應
        [deny] 回應
        [allow] 回應
        [answer] 回應
        [skip] 回應
        [sign_off] 回應
        [accept] 回應
       *[cancel] 取消
    }了。
decision-other-options = 這不是此問題的選項。可選：{ $options }。
decision-other-commit = #{ $job } 目前在 `{ $commit }`，而非 `{ $wanted }`。請用 `nodgate diff { $job }` 重新檢視。

repo-missing = { $path } 沒有 git 儲存庫。請指定儲存庫所在的資料夾，或用 `git init` 建立。
repo-empty = { $path } 的儲存庫沒有任何提交。請先提交一次：`git add . && git commit -m "Begin"`。
repo-not-sha = 該儲存庫使用 SHA-256 物件名稱，nodgate 無法讀取。請改用 SHA-1 儲存庫。
repo-partial = 該儲存庫是部分複製（partial clone），缺少工作所需的檔案。請重新複製，不要加上 `--filter`。
repo-unreadable = 無法讀取 { $path } 的儲存庫：{ $cause }
repo-unwritable = 無法更新專案的儲存庫：{ $cause }。若有其他 git 指令正在其中執行，請等它結束後再重試。
branch-missing = { $path } 的儲存庫沒有分支 `{ $branch }`。請建立該分支，或用 `--branch` 指定其他分支。
submodule-unreachable = 無法取得子模組 { $path } 所固定的提交：{ $cause }。請在專案的儲存庫執行 `git submodule update --init --recursive`，然後重試。
branch-diverged = 分支 `{ $branch }` 上有不是這個工作建立的提交，它們不會被覆寫。重試會納入它們並執行關卡。若它們與工作最新的變更衝突，請先移到別的分支。
git-missing = 無法啟動 git：{ $cause }。請在執行服務的機器上安裝後再重試。
remote-invalid = 這不是 git 遠端位址。請照 `git clone` 的寫法：https://HOST/PATH 或 git@HOST:PATH。
remote-has-credential = 請勿把帳號與權杖寫在位址中，改用 `--token-ref env:NAME`。
remote-none = 這需要遠端，但專案沒有。管理員可用 `nodgate project set PROJECT --remote URL` 設定。
remote-empty = { $url } 沒有預設分支。請先推送第一個提交，或用 `--branch` 指定。
remote-unreachable = 無法連上 { $url }：{ $cause }。
remote-denied = { $url } 需要有效的權杖。管理員可在 `nodgate project add` 或 `set` 加上 `--token-ref env:NAME`。
remote-refused = { $url } 拒絕了請求：{ $cause }。請檢查位址、分支，以及權杖或 SSH 金鑰的權限。
remote-rejected = { $url } 拒絕推送：{ $cause }。若分支受保護，管理員可執行 `nodgate project set PROJECT --deliver pull-request`，再重試。
forge-none = 拉取請求需要權杖與已知的平台。管理員可在 `nodgate project add` 或 `set` 加上 `--token-ref env:NAME`，以及 `--forge github` 或 `--forge gitlab`。
forge-limited = { $host } 的速率額度已用完，要求稍候。
forge-refused = { $host } 回應 { $status }：`{ $said }`。請確認專案的權杖有效，且具備 docs/delivery.md 所列權限。
forge-garbled = 無法讀取 { $host } 的回應：{ $cause }。請檢查專案的 `--forge`。
changes-invalid = 無法提交代理的變更：{ $cause }。
changes-filtered = 代理修改了 { $path }，而該檔案須經 git 篩選器 `{ $filter }` 處理。nodgate 不執行篩選器，因此代理的變更全部未提交。請重試，並附上備註，要求不要修改這類檔案。
checkout-index = 無法讀取專案工作目錄的索引：{ $cause }。若是分割索引或稀疏索引，請在該目錄執行 `git update-index --no-split-index` 或 `git sparse-checkout reapply --no-sparse-index`，再重試。
checkout-busy = 專案的工作目錄正在進行 `{ $branch }` 的合併或 rebase。請完成或中止後再重試。
checkout-in-the-way = 專案的工作目錄中有 { $count } 個未提交的檔案會被覆寫：{ $files }。請先提交、stash 或移走，再重試。

sandbox-missing = 未安裝 bubblewrap，因此無法執行工作。請在執行服務的機器上安裝：`sudo apt install bubblewrap` 或 `sudo dnf install bubblewrap`。
sandbox-forbidden = 這台機器不允許 bubblewrap 建立命名空間（`{ $said }`），因此無法執行工作。請允許非特權使用者命名空間：docs/sandbox.md 有 Ubuntu、Debian 和容器的設定步驟。
sandbox-broken = 沙箱無法啟動，因此無法執行工作：`{ $said }`。所需條件請見 docs/sandbox.md。
sandbox-needs-linux = 本機沙箱需要 Linux。請在這裡使用 `isolation: container`。
container-no-engine = 容器需要 Podman 或 Docker，但服務的機器上兩者都沒有。請安裝其一，或在 [jobs] 下設定 `container_engine`。
container-no-runner = 容器需要靜態連結的執行器，但它不在 { $path }。請用 `make runner` 建置，或在 [jobs] 下設定 `runner`。
container-no-image = 預設映像檔尚未建置。管理員可以執行 `nodgate components install image`，或用 `nodgate project set PROJECT --image IMAGE` 指定一個。
container-broken = 容器未能執行：`{ $said }`。docs/containers.md 列出了它的需求。
run-vanished = 沙箱未傳回結果就結束了，可能是因記憶體不足而被終止。{ $said }
run-garbled = 無法讀取沙箱的報告：{ $cause }。
run-broke = 無法處理工作區：{ $cause }。
run-no-program = 無法在沙箱中啟動 `{ $program }`：{ $cause }。它必須位於 /usr 之下、已知的工具鏈中或儲存庫內。
run-too-large = 變更超過 { $files } 個檔案或 { $megabytes } MB。若是建置產物，請加入 `.gitignore`。
run-too-many = 它同時有超過 { $count } 個行程與執行緒。這個上限由 [jobs] 下的 `max_processes` 設定。
run-out-of-memory = 它用了超過 { $megabytes } MB 的記憶體（含 /tmp 中的檔案）。這個上限由 [jobs] 下的 `max_memory_mb` 設定。
run-submodule = 它修改了子模組 { $path }，那是另一個儲存庫，因此這部分沒有保留。請附上不要動它的備註後重試。
agent-not-installed = `{ $program }` 沒有安裝在沙箱看得到的地方。管理員可以用 `nodgate components install` 安裝。
acp-said = 它說：{ $said }
acp-stopped = 它提早結束了回合，原因是 `{ $reason }`。
acp-out-of-calls = 它在 { $count } 次工具呼叫後仍未完成，這是訂閱帳號單次執行的上限。目前的成果已保留。
lite-missteps = { $model } 連續 { $count } 次發出無效的工具呼叫。可能是模型太小而無法勝任，或其伺服器不支援工具。
lite-out-of-steps = 模型執行 { $count } 個步驟後仍未完成。
lite-unreadable = 模型的回覆不符合其資源的 API 格式（flavor）：{ $said }
lite-key-refused = 供應商拒絕了金鑰：{ $said } 管理員可用 `nodgate resource test` 檢查。
model-refused = 模型呼叫失敗，狀態碼 { $status }：{ $said }
