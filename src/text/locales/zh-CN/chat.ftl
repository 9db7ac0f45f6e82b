# Model-made translation of en/chat.ftl.

pair-first = 此账号尚未配对。请向管理员索取配对码，然后发送 `{ $cmd }pair CODE`。
pair-asked = 此账号尚未配对，我已请管理员允许你加入。如果你有配对码，请发送 `{ $cmd }pair CODE`。
pair-in-private = 这里的任何人拿到配对码都能冒用你的身份。请私聊我索取。
pair-another = 如需配对你的另一个账号，请用该账号向我发送 `pair { $code }`，可作为命令发送，或先 @ 我再输入。配对码只能使用一次，{ $minutes } 分钟内有效。
link-made = 请把这个复制到浏览器。{ $minutes } 分钟内可使用一次：`{ $link }`
checkpoint-posted = 审计日志：`{ $checkpoint }`
checkpoints-on = 日志有新增时，这个聊天每天会收到一个检查点。将它交给 `nodgate audit verify --checkpoint` 即可核对。
checkpoints-off = 这个聊天不再收到检查点。
pair-wrong = 配对码错误、已被使用或已超过 { $minutes } 分钟。管理员可用 `nodgate user pair NAME` 重新生成。
paired = 已配对为 { $name }（{ $role }）。请告诉我你想做什么，或发送 `{ $cmd }help`。
ask-admit = { $name }（{ $channel }，ID `{ $id }`）想使用 nodgate。任何人都能随意取名，请只允许你确知会来申请的人加入。
admit-answered =
    { $choice ->
        [admit_operator] { $name } 已允许对方以操作员身份加入。
        [admit_viewer] { $name } 已允许对方以查看者身份加入。
       *[deny] { $name } 已拒绝对方加入。
    }
admit-paired = 对方后来已用配对码完成配对。
admitted = { $name }，欢迎。管理员已允许你加入（{ $role }）。请重新发送你的消息，或发送 `{ $cmd }help`。
how-use = 请检查名称，或联系管理员将你加入该项目的团队。
language-choices = 请发送 `{ $cmd }language CODE`，可选：{ $known }。
language-set = 我会在这里使用简体中文。
chat-no-projects = 目前没有你可用的项目。管理员可用 `nodgate init` 添加项目，或将你加入团队。
chat-pick-project = 要使用哪个项目？请发送 `{ $cmd }use PROJECT`，可选：{ $known }。
chat-project-closed = 你无权访问此聊天的项目。请联系管理员将你加入该项目的团队。
use-current = 此聊天的项目是 { $project }。如需在这里接收它的所有卡片或切换项目，请发送 `{ $cmd }use PROJECT`，可选：{ $known }。
use-done = 此聊天的项目已设为 { $project }，将收到它所有作业的卡片。

command-unknown = 没有 `{ $name }` 这个命令。你是想用 `{ $cmd }{ $nearest }` 吗？`{ $cmd }help` 可列出所有命令。
command-misused = 正确用法：{ $syntax }。
help-opening = 告诉我你想做什么，我会给出计划供你确认。在群里请 @ 我或回复我的消息。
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

menu-plan = 请求制定计划，或显示待确认的计划
menu-dispatch = 跳过规划，直接启动作业
menu-run = 执行待确认的计划，或结束暂停
menu-task = 修改待确认的计划，或新建计划
menu-handoff = 以整段对话开始一个作业
menu-revert = 撤销已合并的作业
menu-pause = 不再开始新作业，运行中的照常完成
menu-stop = 取消运行中和排队中的作业
menu-accept = 验收项目摘要，或接受作业的已知失败
menu-close = 关闭项目，不再接受新作业
menu-reopen = 让项目回到规划
menu-scope = 选择这段对话的范围
menu-responder = 选择在这里回答的智能体或模型
menu-status = 显示未完成的作业
menu-inbox = 显示待决定的事项
menu-jobs = 列出最近的作业
menu-note = 给作业的后续阶段留言
menu-job = 显示作业的卡片
menu-diff = 获取作业的补丁
menu-approve = 批准作业
menu-reject = 驳回作业并说明原因
menu-retry = 重试已停止的作业
menu-raise = 提高已停止作业的预算
menu-cancel = 取消作业
menu-usage = 显示预算和花费
menu-use = 选择此聊天的项目
menu-new = 开始新对话
menu-language = 选择此聊天的语言
menu-pair = 用配对码配对此账号，或为另一个账号获取配对码
menu-link = 获取可登录浏览器的链接
menu-checkpoints = 每天在这里发布审计日志的检查点
menu-help = 列出命令

status-idle = { $project } ({ $state })：没有运行中或等待中的作业。
status-busy = { $project } ({ $state })：未完成的作业
project-state =
    { $state ->
        [planning] 🔵 规划中
        [ready] 🟡 就绪
        [running] 🟢 运行中
        [paused] ⏸️ 已暂停
        [maintenance] 🟠 维护中
       *[closed] ⚫ 已关闭
    }
order-done =
    { $project }：{ $state }。{ $order ->
        [pause] 运行中的作业会完成，其余在 `{ $cmd }run` 之前不会开始。
        [stop] 运行中和排队中的作业已取消，分支保留。
        [accept] 你已验收。
        [close] `{ $cmd }reopen` 可重新打开。
       *[other] 可以继续工作了。
    }
list-more = 还有更多。`nodgate jobs` 可列出全部。
jobs-heading =
    { $count ->
        [0] { $project } 还没有作业。请告诉我你想做什么。
       *[other] { $project }：最近的作业
    }
job-line = #{ $job } { $title } · { $state } · { $cost }
usage-line = { $name } · { $cost } · { $requests } 次调用 · { $precision }
usage-precision =
    { $precision ->
        [metered] 实测
        [estimated] 估计
        [orphaned] 按预留额计
        [unmetered] 未计量
       *[other] 自行报告
    }
usage-heading = { $project } 在 { $month } 已花费 { $cost }。
usage-more = 还有更多。`{ $cmd }usage csv` 有完整内容。
usage-how = 本月明细请加上 `day`、`job`、`agent`、`person`、`model` 或 `csv`。`{ $cmd }usage scores` 可比较各智能体。
usage-caption = { $project } 本月的花费
score-heading =
    { $count ->
        [0] { $project } 还没有结束的作业。
       *[other] 各智能体在 { $project } 的表现：
    }
score-line = { $agent } · { $jobs } 个中 { $percent }% 一次通过 · 合并 { $merged } 个，每个 { $cost }
usage-none = { $project } 还没有预算。管理员可用 `nodgate grant add RESOURCE project:{ $project }` 设置。
inbox-heading =
    { $count ->
        [0] 没有需要你决定的事项。
       *[other] 有 { $count } 项待决定{ $more ->
            [0] ：
           *[other] 。以下是最早的 { $shown } 项：
        }
    }
new-done = 已开始新对话。作业不受影响。
decided =
    { $choice ->
        [approve] 你已批准 #{ $job }。
        [reject] 你已驳回 #{ $job }，并附上了原因。
        [retry] #{ $job } 已恢复运行。
        [raise] #{ $job } 已提高预算并恢复运行。
       *[cancel] #{ $job } 已取消。
    }
answer-too-early = 这条消息是在当前问题提出之前发送的，因此无效。请查看卡片后重新发送。
note-too-late = #{ $job } 已结束，留言不会被读取。请派发新的作业。
offer-follow-up = #{ $job } 已结束。可以由一个了解 #{ $job } 内容的新任务来做，或发送 `{ $cmd }dispatch TEXT` 重新开始。
follow-up-exists = 那条备注已经由 #{ $job } 跟进。
note-taken =
    { $status ->
        [waiting] 已为 #{ $job } 记下。它正在等待批准，所以只有在你驳回时代理才会看到。
        [blocked] 已为 #{ $job } 记下。任务继续时代理就会看到。
       *[other] 已为 #{ $job } 记下。正在工作的代理会立即收到，之后的每个阶段也会。
    }
answer-taken = #{ $job } 的代理已收到你的回答。

no-planner = { $project } 没有规划智能体。请使用 `{ $cmd }dispatch TEXT`，或请管理员运行 `nodgate role-assign { $project } AGENT planner`。
planner-busy = 规划智能体在此聊天中还有 { $count } 条消息未回复。请等它处理完再重新发送。
planner-failed = 我无法回复。{ $why }
planner-silent = 模型返回了空回复。请重试，或换个说法。
planner-bad-plan = 智能体留下的计划无法使用：{ $cause }
planner-attachment = 请去掉该文件，或换成我能读取的文件，然后重新发送消息。
plan-none = 这里没有待确认的计划。请告诉我要做什么，或用 `{ $cmd }task add TEXT` 新建。
plan-unknown = 没有计划 { $plan }。`nodgate plan list` 可列出计划。
plan-size = 计划需有 1 到 { $most } 项任务。太大请拆分，清空请直接丢弃。
plan-task-empty = 每项任务都需要标题和说明。
plan-after-unknown = “{ $title }”排在计划中不存在的任务之后。`after` 从 0 起算。
plan-circle = 任务互相等待形成循环，“{ $title }”永远无法开始。请移除其中一项依赖。
plan-task-unknown = 没有任务 { $task }。此计划的编号是 1 到 { $count }。
card-plan = { $project } 的计划
plan-after = （在 { $tasks } 之后）
plan-workflow = （流程 { $name }）
plan-agent = （智能体 { $name }）
plan-estimate = 按过去 { $count } 个作业估计，约 { $cost }。
ask-plan = 要执行这 { $count } 项任务吗？如需修改计划，直接告诉我怎么改。
plan-replaced = 此计划已被替换。
plan-started = { $name } 执行了此计划。
plan-running = 计划运行中，进度显示在计划卡片上。
plan-tally =
    已完成 { $done }/{ $total }{ $cancelled ->
        [0] {""}
       *[other] ，取消 { $cancelled }
    } · { $cost }
card-summary = { $project }：所有任务都已结束
ask-summary = { $tally }。要验收吗？
summary-accepted = { $name } 已验收
summary-none = { $project } 没有待验收的摘要。若是作业的已知失败，请加上编号：`{ $cmd }accept N`。
handoff-empty = 这里还没有和我讨论过。若在话题中，请在那里提及我；或发送 `{ $cmd }dispatch TEXT`。
scope-is = 这段对话的范围是{ $scope }。
scope-project = 项目 { $name }
scope-team = 团队 { $name } 的项目
scope-global = 所有项目
scope-empty = 该范围没有你能在此讨论的项目。请用 `{ $cmd }scope team NAME` 指定你的团队，或发送 `{ $cmd }scope project`。
scope-too-wide = 作业只属于一个项目，而这段对话范围更大。请先发送 `{ $cmd }scope project`。
responder-is = 这里由{ $name }回答。
responder-usual = 项目的规划者
responder-named = `{ $name }`
responder-needs-model = { $agent } 只能回答单个项目的问题。请用 `{ $cmd }responder RESOURCE MODEL` 选择模型，或发送 `{ $cmd }scope project`。
plan-discarded = { $name } 已放弃此计划。

choice-approve = 批准
choice-reject = 驳回
choice-run = 执行计划
choice-discard = 放弃
choice-retry = 重试
choice-accept = 接受已知的失败
choice-sign_off = 验收
choice-pause = 暂停
choice-resume = 继续
choice-back = 附上这条备注退回
choice-follow = 开始后续任务
retry-with = 交给 { $agent }
choice-raise = 提高预算
choice-cancel = 取消
choice-admit_operator = 加为操作员
choice-admit_viewer = 加为查看者
choice-deny = 拒绝
choice-allow = 允许一次
choice-skip = 让它决定
allow-host = 允许 { $host }
host-allowed = { $project } 的运行现在可以访问 { $host }。
choice-stop = 取消
choice-details = 详情
choice-diff = 差异
choice-output = 输出
typed-choice = `{ $cmd }{ $choice } { $job }`
typed-admit =
    { $choice ->
        [admit_operator] `{ $cmd }admit { $id } operator`
        [admit_viewer] `{ $cmd }admit { $id } viewer`
       *[deny] `{ $cmd }admit { $id } no`
    }
button-unknown = 你无法使用此按钮，或它已失效。
ask-reason = 驳回 #{ $job } 的原因是什么？你在这里的下一条消息会转给智能体。
ask-reason-dialog = 驳回 #{ $job } 的原因是什么？
reason-too-late = 你提供的原因未被采用。{ $why }
attention-approval = #{ $job } 已就绪，等你批准。
attention-reminder = #{ $job } 仍在等你批准。
attention-escalation = 管理员请注意：#{ $job } 已等待批准很久。请找人批准，或将它取消。
attention-stop = #{ $job } 已停止，需要你处理。
attention-pull = #{ $job } 的拉取请求可以审查了。
attention-summary = 所有任务都已结束，摘要等你验收。
diff-heading = #{ $job }（{ $commit }）
diff-file = `{ $path }` +{ $added } −{ $removed }
diff-more-files = 还有 { $count } 个文件
diff-caption = #{ $job }（`{ $commit }`）的完整补丁
answer-caption = 完整回复
picture-caption = 来自 #{ $job } 的图片
diff-too-large = #{ $job } 的补丁太大，无法发送。改动在分支 `{ $branch }` 上，可用 `nodgate diff { $job }` 查看。
output-caption = #{ $job } 的输出
output-gone = #{ $job } 已有新进展。`nodgate runs --job { $job }` 可列出它的运行记录，输出都保存在其中。

attachments-too-many = 一条消息最多可附带 { $most } 个文件。请减少文件数量，或将文件放入仓库。
attachment-unread = 无法读取 { $name }。{ $why }
attachment-too-large = 文件超过 { $megabytes } MB。
attachment-picture-large = 模型只接受 3.9 MB 以内的图片。请裁剪图片，或另存为 JPEG。
attachment-unsupported = 我能读取 PNG、JPEG、GIF 和 WebP 图片、PDF，以及 UTF-8 文本。
attachment-pdf-scanned = 文件中没有文字，可能是扫描件。请将各页以图片形式发送。
attachment-pdf-broken = 文件已加密、已损坏或过于复杂。请改为发送其中的文字。
attachment-unfetched = 聊天平台未提供该文件：{ $cause }。
