# Model-made translation of en/setup.ftl.

internal-error = nodgate 发生内部错误。原因请查看服务日志。
name-invalid = “{ $name }”不能用作名称。请使用英文字母、数字、连字符、点或下划线，最多 { $max } 个字符，并以字母或数字开头。
name-unknown =
    找不到{ $what }“{ $name }”。{ $count ->
        [0] { $how }
       *[other] 可选：{ $known }。
    }
noun-user = 用户
noun-team = 团队
noun-project = 项目
noun-resource = 资源
noun-agent = 智能体
noun-template = 模板
how-user = 请用 `nodgate user add` 添加。
how-team = 请用 `nodgate team add` 添加。
how-project = 管理员可用 `nodgate init` 添加。
how-resource = 请用 `nodgate resource add` 添加。
how-agent = 请用 `nodgate agent add` 添加。
how-template = 请用 `nodgate template add` 添加。

role-viewer = 查看者
role-operator = 操作员
role-admin = 管理员
role-too-low = 此操作需要{ $needed }角色，而你的角色是{ $held }。请联系管理员。
user-exists = 用户 { $name } 已存在。如需更改其角色，请运行 `nodgate user set { $name } --role ROLE`。
owner-stays = 所有者不能被移除或降级：能打开数据目录的人就是所有者。

project-exists = 项目 { $project } 已存在，对应 { $repo }。请换一个名称（运行 `init` 时用 `--name` 指定），或用 `nodgate project set { $project }` 修改。
project-busy = 尚有未完成的作业（{ $count }），无法这样做。请先完成或取消：`{ $cmd }jobs` 可列出。
project-paused = { $project } 已暂停，不会开始新作业。在聊天中用 `run`，或用 `nodgate project resume { $project }` 继续。
project-closed = { $project } 已关闭。在聊天中用 `reopen`，或用 `nodgate project reopen { $project }` 重新打开。
project-out-of-turn = 现在无法对 { $project } 这样做，其状态为 { $state }。
project-nothing-running = { $project } 没有运行中或排队中的作业。等待中的作业请用 `{ $cmd }cancel N` 取消。
project-unconfirmed = 未删除任何内容。若要确认，请再次输入名称：{ $project }。
project-other-kind = 项目无法在文件夹和网址之间切换。请新建项目，或设置 `--remote`。
project-clone-merge = 以网址添加的项目在本机没有可合并的仓库。请选 `--deliver push` 或 `--deliver pull-request`。
endpoint-invalid = 无法使用此端点：{ $cause }。
secret-ref-invalid = 无法使用此密钥引用：{ $cause }。
secret-missing = 在 nodgate 的运行环境中，`{ $reference }` 为空或未设置。请设置后重启 nodgate。
secret-malformed = `{ $reference }` 含有空格或密钥中不应有的字符。它只应包含密钥本身。
secret-unreadable = 无法读取密钥文件 { $path }：{ $cause }。
agent-lite-needs = lite 智能体需要 `--resource` 和 `--model`，且不能指定程序。
agent-command-needs = 这个执行器需要一个程序。请把它放在最后的 `--` 之后。
agent-needs-access = { $executor } 需要一种连到模型的方式：`--resource`，或订阅账号的 `--login`。
agent-needs-model = 使用资源时，{ $executor } 需要 `--model`。
agent-wrong-flavor = { $executor } 不支持 { $resource } 的 API。请改用下列类型的资源：{ $flavors }。
login-unsupported = { $executor } 不能使用订阅登录，只有 claude-code、codex 与 grok 可以。请给它 `--resource`。
login-not-allowed = { $agent } 使用订阅登录，它会持有该凭据且不受预算约束。管理员可以用 `nodgate project set { $project } --allow-logins` 允许。
login-signed-out = 账号 { $login } 尚未登录，或登录已过期。请在服务的机器上运行 `nodgate login { $login } --executor { $executor }`。{ $said }
mount-missing = 无法挂载 { $path }：{ $cause }。它必须存在于服务的机器上。
mount-own = 挂载 { $path } 会暴露 nodgate 自己的数据或设置。请用 `nodgate project set { $project } --remove { $path }` 移除，改挂载范围较小的文件夹。
environment-unknown = 项目没有名为“{ $name }”的主机、挂载、变量或服务。单独运行 `nodgate project set PROJECT` 可以查看现有设置。
environment-size = 每个项目的主机、挂载、变量与服务各最多 { $most } 个。请用 `--remove` 移除一些。
variable-invalid = 变量请写成 NAME=VALUE，名称只能有字母、数字与下划线。
image-invalid = “{ $image }”不是镜像名称。请写成像 `node:22` 这样。
component-not-ours = nodgate 不负责安装 { $name }。请使用系统的包管理器或其官方安装程序。
component-version = 要安装的版本是“{ $version }”。请用 `--version` 指定，例如 1.2.3，并确认能访问软件包仓库。
component-failed = 安装程序失败，原有的版本已保留。最后的输出：{ $said }
template-unattended = 此模板不经任何人批准就会合并。
template-role-empty = 没有智能体担任 { $role } 角色，因此该阶段将由作业自身的智能体运行。
template-invalid = 模板未保存：{ $cause }
prompt-size = 角色的提示词最多 { $kilobytes } KB，请缩短。

period-total = 总
period-daily = 每日
period-monthly = 每月
amount-usd = { $amount }
amount-tokens = { $amount } 个 token
budget-owner = { $scope }
budget-owner-on = { $scope }（{ $resource }）
budget-standing = { $owner } 的{ $period }预算为 { $cap }，已花费 { $spent }。
budget-spent = { $standing }余额不足以进行这次调用。管理员可以调高：`nodgate budget set { $budget } --usd N`，或 `--tokens N`。
scope-invalid = “{ $scope }”没有指明由谁付费。请写 project:ID、team:ID、user:NAME、agent:ID 或 installation。
grant-missing = { $resource } 尚未授权给 { $scope }。管理员可运行 `nodgate grant add { $resource } { $scope }`。
price-missing = 模型 { $model } 没有价格，因此无法确定费用上限。管理员可运行 `nodgate price set { $model } --input USD --output USD`。
price-for-all = 为所有模型设置同一价格时必须加上 `--resource`。
price-not-set = 那里没有为 { $model } 设置价格。`nodgate price list` 可列出已设置的。
price-table-unusable = 价格未更改，因为价格表无法使用：{ $cause }。请重试，或用 `--from URL` 指定副本。
fallback-unfit = { $resource } 不能作为备用，必须是相同 flavor 的另一个资源。
usage-by-unknown = 用量无法按“{ $word }”分组。请从 day、project、job、agent、person、resource、model 中选择。
date-invalid = “{ $date }”不是日期。请按年、月、日书写，例如 2027-01-31。
grant-other-period = { $scope } 已有该授权（编号 { $id }），但周期不同。可用 `nodgate budget set { $id } --period PERIOD` 修改，或用 `nodgate budget set { $scope } --period PERIOD` 另加限额。
dates-reversed = 起始日晚于结束日。请对调。
fallback-in-use = { $resource } 以它为备用，因此不能更改其 flavor。请先修改 { $resource }。
sso-taken = 该地址已用于以 { $name } 登录。请先用 `nodgate user set { $name } --sso ''` 解除。
budget-job-spent = { $standing }余额不足以再调用模型。目前的成果会保留，管理员可以调高预算。
budget-near = ⚠️ { $standing }已达 80% 以上，到达上限时作业会暂停。
budget-overrun = ⚠️ { $resource } 对 { $model } 的一次调用收取 { $charged }，高于最坏估计 { $held }。已如实记录，`nodgate usage` 会统计这类超额。请确认提供商遵守输出上限。
budget-empty = 预算需要 `--usd`、`--tokens` 或 `--max-concurrency`，且不能为负数。
budget-job-period = 作业的预算涵盖整个作业。请省略 `--period`。
budget-other-period = 该预算属于另一个周期。请指定其范围，另设此周期的预算。
budget-unknown = 没有预算或授权 { $id }。`nodgate budget list` 可列出。
key-unknown = 找不到密钥 { $id }。`nodgate key list` 可列出密钥。
checkpoint-missing = 这段文字没有完整的检查点。请从 `checkpoint:` 开始完整粘贴。
token-days = 令牌的有效期为 1 到 { $most } 天。
token-unknown = 你没有编号 { $id } 的令牌或登录。`nodgate user tokens` 可列出。
sign-up-closed = 注册已关闭，因此未发出邀请。请用 `nodgate user add NAME --sso ADDRESS` 添加。
too-many-attempts = 失败次数过多。请在 { $minutes } 分钟后再试。
host-unknown = nodgate 未配置这个主机名。管理员可在 [admin] 下设置 `public_url`。
dispatch-key-reused = 该幂等键已用另一个请求创建了 #{ $job }。新作业请用新的键。

gateway-key-wrong = 此密钥不存在、已吊销，或其所属的运行已结束。管理员可用 `nodgate key add RESOURCE project:ID` 创建密钥。
gateway-path-unknown = 网关只提供 Messages、Chat Completions、Responses、Gemini 的 generateContent 和嵌入，以及其 token 计数和模型列表。管理员可为资源加上 `--allow PATH`。
gateway-wrong-api = 此密钥用于 { $resource }，而它使用另一种 API。请将请求发送到 /v1/{ $path }。
gateway-malformed = 无法读取请求：{ $cause }。
gateway-model-refused = { $resource } 不允许模型 { $model }。请改用：{ $known }。
gateway-unbounded = `{ $feature }` 的费用无法在调用前确定上限，因此被拒绝。请移除它，或请管理员为资源加上 `--allow { $feature }`。
body-too-large = 请求超过 { $megabytes } MB，或已被截断。
provider-unreachable = 无法连接到 { $resource }：{ $cause }。请确认它正在运行，且端点正确。
provider-key-refused = 提供商拒绝了密钥（{ $reference }）。请确认密钥仍然有效，且属于此提供商。对方返回：{ $said }
provider-models = 它列出了 { $count } 个模型。
provider-no-models = 它返回了 { $status }，但内容不是模型列表。请检查端点和 API 格式（flavor）。对方返回：{ $said }

api-token-wrong = 令牌缺失、错误或已失效。请用 `nodgate user token NAME` 创建，并以 `Authorization: Bearer TOKEN` 发送（命令行请设置 `NODGATE_TOKEN`）。
api-path-unknown = API 没有这个路径。说明见 /api/openapi.json。
api-malformed = 无法读取请求：{ $cause }
