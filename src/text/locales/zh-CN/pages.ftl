# Model-made translation of en/pages.ftl.

page-sign-in = 如需登录，请打开 `nodgate serve` 输出的链接，或请管理员用 `nodgate user link NAME` 生成链接。
page-link-used = 该链接已用过或已过期。请在与机器人的私聊中用 `link`，或用 `nodgate user link NAME` 获取新链接。
page-sign-in-title = 登录
page-sign-in-oidc = 使用单点登录继续
page-name = 用户名
page-password = 密码
sign-in-wrong = 用户名或密码错误。
sign-in-stale = 这次登录不是从此浏览器开始的，或已超时。请重新开始。
sign-in-unavailable = 登录提供方未能让你登录：{ $cause }。请重试，或请管理员检查 [sign_in]。
sign-in-unknown = 你的身份已确认，但在这里没有访问权限。管理员可将 `--sso { $address }` 加在 `nodgate user add` 之后；若你已是用户，则加在 `nodgate user set` 之后。
page-foreign = 此请求来自其他网站，已被拒绝。
page-file-unknown = 你的聊天中没有这个文件。
page-message-size = 消息不能为空，且不能超过 { $kilobytes } KB。
page-home = 返回聊天
page-sign-out = 退出登录
page-welcome = 你想做什么？
page-welcome-more = 描述你的需求，规划智能体会给出任务供你确认。发送 /help 可查看命令。
page-show-card = 显示卡片
page-message = 消息
page-placeholder = 描述要做的改动，或输入 /help
page-send = 发送
page-typing = 规划智能体正在思考…
page-offline = 连接已断开，正在重试。如果你已退出登录，请刷新页面。
page-unsent = 未能送达 nodgate。请重试。
