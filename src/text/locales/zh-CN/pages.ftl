# Model-made translation of en/pages.ftl.

page-sign-in = 如需登录，请打开 `nodgate serve` 输出的链接，或请管理员用 `nodgate user link NAME` 生成链接。
page-link-used = 此链接已被使用或已超过 { $minutes } 分钟。请用 `nodgate user link owner` 重新生成，也可换成你自己的用户名。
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
