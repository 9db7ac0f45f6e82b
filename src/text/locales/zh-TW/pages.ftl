# Model-made translation of en/pages.ftl.

page-sign-in = 若要登入，請開啟 `nodgate serve` 顯示的連結，或請管理員用 `nodgate user link NAME` 產生連結。
page-link-used = 該連結已用過或已過期。請在與機器人的私訊中用 `link`，或用 `nodgate user link NAME` 取得新連結。
page-sign-in-title = 登入
page-sign-in-oidc = 使用單一登入繼續
page-name = 使用者名稱
page-password = 密碼
sign-in-wrong = 名稱或密碼錯誤。
sign-in-stale = 這次登入不是從此瀏覽器開始的，或已逾時。請重新開始。
sign-in-unavailable = 登入提供者未能讓你登入：{ $cause }。請重試，或請管理員檢查 [sign_in]。
sign-in-unknown = 你的身分已確認，但在這裡沒有存取權。管理員可將 `--sso { $address }` 加在 `nodgate user add` 之後；若你已是使用者，則加在 `nodgate user set` 之後。
page-foreign = 此請求來自其他網站，因此已被拒絕。
page-file-unknown = 你的聊天室中沒有這個檔案。
page-message-size = 訊息不可空白，且上限為 { $kilobytes } KB。
page-home = 返回聊天室
page-sign-out = 登出
page-welcome = 你想做什麼？
page-welcome-more = 描述你的需求，規劃代理會提出任務讓你確認。傳送 /help 可查看指令。
page-show-card = 顯示卡片
page-message = 訊息
page-placeholder = 描述要做的變更，或輸入 /help
page-send = 傳送
page-typing = 規劃代理思考中…
page-offline = 連線中斷，正在重試。若你已被登出，請重新整理頁面。
page-unsent = 未能送達 nodgate。請再試一次。
