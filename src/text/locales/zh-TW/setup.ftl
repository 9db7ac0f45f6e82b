# Model-made translation of en/setup.ftl.

internal-error = nodgate 發生內部錯誤。原因請見服務的記錄檔。
name-invalid = 「{ $name }」不能作為名稱。請使用英文字母、數字、連字號、句點或底線，最多 { $max } 個字元，並以字母或數字開頭。
name-unknown =
    找不到{ $what }「{ $name }」。{ $count ->
        [0] { $how }
       *[other] 可選：{ $known }。
    }
noun-user = 使用者
noun-team = 團隊
noun-project = 專案
noun-resource = 資源
noun-agent = 代理
noun-template = 範本
how-user = 請用 `nodgate user add` 新增。
how-team = 請用 `nodgate team add` 新增。
how-project = 管理員可用 `nodgate init` 新增。
how-resource = 請用 `nodgate resource add` 新增。
how-agent = 請用 `nodgate agent add` 新增。
how-template = 請用 `nodgate template add` 新增。

role-viewer = 檢視者
role-operator = 操作員
role-admin = 管理員
role-too-low = 此操作需要{ $needed }角色，而你的角色是{ $held }。請洽管理員。
user-exists = 使用者 { $name } 已存在。若要變更其角色，請執行 `nodgate user set { $name } --role ROLE`。
owner-stays = 擁有者無法移除或降級：能開啟資料目錄的人就是擁有者。

project-exists = 專案 { $project } 已存在，對應 { $repo }。請改用其他名稱（執行 `init` 時以 `--name` 指定），或用 `nodgate project set { $project }` 修改。
project-busy = 尚有未完成的工作（{ $count }），無法這麼做。請先完成或取消：`{ $cmd }jobs` 可列出。
project-paused = { $project } 已暫停，不會開始新工作。在聊天中用 `run`，或用 `nodgate project resume { $project }` 繼續。
project-closed = { $project } 已關閉。在聊天中用 `reopen`，或用 `nodgate project reopen { $project }` 重新開啟。
project-out-of-turn = 現在無法對 { $project } 這麼做，其狀態為 { $state }。
project-nothing-running = { $project } 沒有執行中或排隊中的工作。等待中的工作請用 `{ $cmd }cancel N` 取消。
project-unconfirmed = 未刪除任何內容。若要確認，請再次輸入名稱：{ $project }。
project-other-kind = 專案無法在資料夾與網址之間切換。請新增專案，或設定 `--remote`。
project-clone-merge = 以網址加入的專案在本機沒有可合併的儲存庫。請選 `--deliver push` 或 `--deliver pull-request`。
endpoint-invalid = 無法使用此端點：{ $cause }。
secret-ref-invalid = 無法使用此密鑰參照：{ $cause }。
secret-missing = 在 nodgate 的執行環境中，`{ $reference }` 是空的或未設定。請設定後重新啟動 nodgate。
secret-malformed = `{ $reference }` 含有空格或金鑰不該有的字元。它的內容只能是金鑰本身。
secret-unreadable = 無法讀取金鑰檔 { $path }：{ $cause }。
agent-lite-needs = lite 代理需要 `--resource` 和 `--model`，且不能指定程式。
agent-command-needs = 這個執行器需要一個程式。請把它放在最後的 `--` 之後。
agent-needs-access = { $executor } 需要一種連到模型的方式：`--resource`，或訂閱帳號的 `--login`。
agent-needs-model = 使用資源時，{ $executor } 需要 `--model`。
agent-wrong-flavor = { $executor } 不支援 { $resource } 的 API。請改用下列類型的資源：{ $flavors }。
login-unsupported = { $executor } 不能使用訂閱登入，只有 claude-code、codex 與 grok 可以。請給它 `--resource`。
login-not-allowed = { $agent } 使用訂閱登入，它會持有該憑證且不受預算約束。管理員可以用 `nodgate project set { $project } --allow-logins` 允許。
login-signed-out = 帳號 { $login } 尚未登入，或登入已過期。請在服務的機器上執行 `nodgate login { $login } --executor { $executor }`。{ $said }
mount-missing = 無法掛載 { $path }：{ $cause }。它必須存在於服務的機器上。
mount-own = 掛載 { $path } 會暴露 nodgate 自己的資料或設定。請用 `nodgate project set { $project } --remove { $path }` 移除，改掛載範圍較小的資料夾。
environment-unknown = 專案沒有名為「{ $name }」的主機、掛載、變數或服務。單獨執行 `nodgate project set PROJECT` 可以查看現有設定。
environment-size = 每個專案的主機、掛載、變數與服務各最多 { $most } 個。請用 `--remove` 移除一些。
variable-invalid = 變數請寫成 NAME=VALUE，名稱只能有字母、數字與底線。
image-invalid = 「{ $image }」不是映像檔名稱。請寫成像 `node:22` 這樣。
component-not-ours = nodgate 不負責安裝 { $name }。請使用系統的套件管理員或其官方安裝程式。
component-version = 要安裝的版本是「{ $version }」。請用 `--version` 指定，例如 1.2.3，並確認連得到套件庫。
component-failed = 安裝程式失敗，原有的版本已保留。最後的輸出：{ $said }
template-unattended = 此範本不經任何人核准就會合併。
template-role-empty = 沒有代理擔任 { $role } 角色，因此該階段將由工作本身的代理執行。
template-invalid = 範本未儲存：{ $cause }
prompt-size = 角色的提示詞最多 { $kilobytes } KB，請縮短。

period-total = 總
period-daily = 每日
period-monthly = 每月
amount-usd = { $amount }
amount-tokens = { $amount } 個 token
budget-owner = { $scope }
budget-owner-on = { $scope }（{ $resource }）
budget-standing = { $owner } 的{ $period }預算為 { $cap }，已花費 { $spent }。
budget-spent = { $standing }餘額不足以進行這次呼叫。管理員可以調高：`nodgate budget set { $budget } --usd N`，或 `--tokens N`。
scope-invalid = 「{ $scope }」沒有指明由誰付費。請寫 project:ID、team:ID、user:NAME、agent:ID 或 installation。
grant-missing = { $resource } 尚未授權給 { $scope }。管理員可執行 `nodgate grant add { $resource } { $scope }`。
price-missing = 模型 { $model } 沒有價格，因此無法確定費用上限。管理員可執行 `nodgate price set { $model } --input USD --output USD`。
price-for-all = 為所有模型設定同一價格時必須加上 `--resource`。
price-not-set = 那裡沒有為 { $model } 設定價格。`nodgate price list` 可列出已設定的。
price-table-unusable = 價格未變更，因為價格表無法使用：{ $cause }。請重試，或用 `--from URL` 指定副本。
fallback-unfit = { $resource } 不能作為備援，必須是相同 flavor 的另一個資源。
usage-by-unknown = 用量無法依「{ $word }」分組。請從 day、project、job、agent、person、resource、model 中選擇。
date-invalid = 「{ $date }」不是日期。請依年、月、日書寫，例如 2027-01-31。
grant-other-period = { $scope } 已有該授權（編號 { $id }），但週期不同。可用 `nodgate budget set { $id } --period PERIOD` 修改，或用 `nodgate budget set { $scope } --period PERIOD` 另加限額。
dates-reversed = 起始日晚於結束日。請對調。
fallback-in-use = { $resource } 以它為備援，因此不能更改其 flavor。請先修改 { $resource }。
sso-taken = 該位址已用於以 { $name } 登入。請先用 `nodgate user set { $name } --sso ''` 解除。
budget-job-spent = { $standing }餘額不足以再呼叫模型。目前的成果會保留，管理員可以調高預算。
budget-near = ⚠️ { $standing }已達 80% 以上，到達上限時工作會暫停。
budget-overrun = ⚠️ { $resource } 對 { $model } 的一次呼叫收取 { $charged }，高於最壞估計 { $held }。已如實記錄，`nodgate usage` 會統計這類超額。請確認供應商遵守輸出上限。
budget-empty = 預算需要 `--usd`、`--tokens` 或 `--max-concurrency`，且不可為負數。
budget-job-period = 工作的預算涵蓋整項工作。請省略 `--period`。
budget-other-period = 該預算屬於另一個週期。請指定其範圍，另設此週期的預算。
budget-unknown = 沒有預算或授權 { $id }。`nodgate budget list` 可列出。
key-unknown = 找不到金鑰 { $id }。`nodgate key list` 可列出金鑰。
checkpoint-missing = 這段文字沒有完整的檢查點。請從 `checkpoint:` 開始完整貼上。
token-days = 權杖的效期為 1 到 { $most } 天。
token-unknown = 你沒有編號 { $id } 的權杖或登入。`nodgate user tokens` 可列出。
sign-up-closed = 註冊已關閉，因此未送出邀請。請用 `nodgate user add NAME --sso ADDRESS` 新增。
too-many-attempts = 失敗次數過多。請在 { $minutes } 分鐘後再試。
host-unknown = nodgate 未設定這個主機名稱。管理員可在 [admin] 下設定 `public_url`。
dispatch-key-reused = 該冪等金鑰已用另一個請求建立了 #{ $job }。新工作請用新的金鑰。

gateway-key-wrong = 此金鑰不存在、已撤銷，或其所屬的執行已結束。管理員可用 `nodgate key add RESOURCE project:ID` 建立金鑰。
gateway-path-unknown = 閘道只提供 Messages、Chat Completions、Responses、Gemini 的 generateContent 與嵌入，以及其 token 計數和模型清單。管理員可為資源加上 `--allow PATH`。
gateway-wrong-api = 此金鑰用於 { $resource }，而它使用另一種 API。請將請求傳送到 /v1/{ $path }。
gateway-malformed = 無法讀取請求：{ $cause }。
gateway-model-refused = { $resource } 不允許模型 { $model }。請改用：{ $known }。
gateway-unbounded = `{ $feature }` 的費用無法在呼叫前確定上限，因此被拒絕。請移除它，或請管理員為資源加上 `--allow { $feature }`。
body-too-large = 請求超過 { $megabytes } MB，或已被截斷。
provider-unreachable = 無法連線到 { $resource }：{ $cause }。請確認它正在執行，且端點正確。
provider-key-refused = 供應商拒絕了金鑰（{ $reference }）。請確認金鑰仍有效，且屬於此供應商。對方回應：{ $said }
provider-models = 它列出了 { $count } 個模型。
provider-no-models = 它回應了 { $status }，但內容不是模型清單。請檢查端點和 API 格式（flavor）。對方回應：{ $said }

api-token-wrong = 權杖未提供、有誤或已失效。請用 `nodgate user token NAME` 建立，並以 `Authorization: Bearer TOKEN` 傳送（命令列請設在 `NODGATE_TOKEN`）。
api-path-unknown = API 沒有這個路徑。說明請見 /api/openapi.json。
api-malformed = 無法讀取請求：{ $cause }
