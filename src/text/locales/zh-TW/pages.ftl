# Model-made translation of en/pages.ftl.

page-sign-in = 若要登入，請開啟 `nodgate serve` 顯示的連結，或請管理員用 `nodgate user link NAME` 產生連結。
page-link-used = 此連結已使用過，或已超過 { $minutes } 分鐘。請用 `nodgate user link owner` 重新產生，也可改用你自己的使用者名稱。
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
