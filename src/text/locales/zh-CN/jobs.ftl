# Model-made translation of en/jobs.ftl.

card-job = #{ $job } { $title }
card-origin = { $project } · { $name }
card-cost = { $cost } / { $cap }
card-reworks = 已返工 { $count } 次
card-diff = { $files } 个文件，+{ $added } −{ $removed }
card-approved = 已由 { $name } 批准
card-approvals = 已有 { $given } 人批准，共需 { $needed } 人
card-approvers = 审批人：{ $names }
card-not-requester = { $name } 不能批准自己的作业
card-refused = 🚫 沙箱拒绝连接：`{ $hosts }`
card-how-to-allow = 管理员可以运行 `nodgate project set { $project } --host { $host }`
tests-counted =
    { $count ->
        [0] 测试命令成功，但未运行任何测试
       *[other] { $count } 个测试通过
    }
tests-passed = 测试通过
tests-flaky = { $result }，但重跑后才通过（不稳定）
metric-met = { $stage }：测量值 { $value }
base-fails = 基础提交也无法通过这个关卡。
base-fails-otherwise = ⚠️ 基础提交也无法通过这个关卡，但输出不同，这个任务可能还弄坏了别的。完整输出里两者都有。
base-passes = 基础提交可以通过这个关卡。
checks-changed = ⚠️ 这个任务修改了已有的检查：`{ $files }`
known-failure = ⚠️ { $stage } 的关卡未通过，已被接受为已知的失败。
tests-none = 未运行测试
agent-said = 智能体表示：“{ $words }”
review-said = 评审：“{ $words }”
review-passed = 评审通过
review-earlier = 评审的是较早的提交 `{ $commit }`

job-status =
    { $status ->
        [queued] 排队中
        [running] 运行中
        [waiting] 等待批准
        [blocked] 已停止
        [done] 已完成
       *[cancelled] 已取消
    }
doing-start = 排队中
doing-queued = 正在等待空位
doing-after = 将在 { $jobs } 完成后开始
doing-stage = 正在进行 { $stage }
doing-fix = { $agent } 正在处理，阶段：{ $stage }
doing-stage-short = { $stage } 阶段
doing-activity = { $agent }：`{ $what }`
doing-question = { $agent } 正在等待回答：`{ $words }`
doing-tests = 正在运行测试
doing-asking = 等待批准
doing-merge = 正在合并
doing-offered = 等待拉取请求被合并
pull-number = 拉取请求 { $number }
pull-checks-running = 检查尚未完成
pull-checks-passed = 检查已通过
pull-body = 由 nodgate 为作业 { $job } 创建。失败的检查和有推送权限者的审查意见会交回智能体。

    { $details }
done-merged = 已合并为 `{ $commit }`
done-on-branch = 已完成。成果在分支 `{ $branch }` 上。
done-unchanged = 已完成。没有任何改动，因此没有可交付的内容。
cancelled = 已取消。
cancelled-on-branch = 已取消。已有的成果在分支 `{ $branch }` 上。
cancelled-pull = 已取消，拉取请求也一并关闭。成果在分支 `{ $branch }`。

ask-merge = 要将 `{ $commit }` 合并到 { $branch } 吗？
ask-push = 要将 `{ $commit }` 推送到远程的 { $branch } 吗？
ask-pull = 要为 `{ $commit }` 向 { $branch } 创建拉取请求吗？
ask-pull-again = 要将拉取请求更新为 `{ $commit }` 吗？
ask-stage = 要批准 { $stage } 阶段（`{ $commit }`）吗？
ask-vouch = 要批准 `{ $commit }` 中修改过的检查吗？
ask-close = 此作业没有任何改动。要关闭吗？
ask-question = #{ $job }：{ $agent } 问：{ $words }
ask-permission = #{ $job }：{ $agent } 请求许可：`{ $words }`
question-how = 若要自行作答，请回复这条消息，或发送 `{ $cmd }note #{ $job } TEXT`。
question-answered =
    { $choice ->
        [answer] { $name } 回答：{ $words }
        [allow] { $name } 已允许一次
        [deny] { $name } 已拒绝
       *[skip] { $name } 交由代理决定。
    }
question-withdrawn = 代理已不再等待这个回答。

failure-tests = 测试失败
failure-metric = 测量值未达阈值
failure-guard = 关卡只因检查被修改或跳过才通过
failure-setup = 测试命令无法运行（环境配置问题）
failure-review = 评审者要求修改
failure-rejected = 已被 { $name } 驳回
failure-conflict = 改动与基础分支冲突
failure-checks = 拉取请求的检查失败
failure-comments = { $name } 的审查意见
fixing = { $what }。正在返工：
fixing-cycle = { $what }。正在返工（第 { $cycle } 轮，最多 { $most } 轮）：
stop-cycles =
    { $what }，{ $count ->
        [0] 且此阶段不允许返工
       *[other] 返工 { $count } 次后依然如此
    }。重试会再次退回返工。
stop-setup = 测试命令仍然无法运行。请允许它需要的主机、在服务的机器上安装缺少的东西，或用 `nodgate project set` 修正测试或准备命令，然后重试。
stop-paused = 已暂停。{ $why } 届时任务会自动继续；按重试可立即尝试。
stop-outage = { $why } 作业会在 { $time } 自动重试；按重试可立即尝试。
agent-resting = { $agent } 遇到速率上限、配额上限或服务中断，直到 { $time }（“{ $said }”）。
stop-leaked = { $agent } 把它的登录凭据写进了文件，因此这次运行的内容都没有提交。重试会从上一个提交重新开始。
stop-blocked = { $what }，此阶段会停下等待人工处理。重试会退回返工。
stop-no-writer = { $what }，且之前没有能修改文件的阶段。重试会重新运行此阶段。
stop-attachment = { $problem }重试会跳过该文件，直接运行此作业。
stop-dependency = 此作业依赖的 #{ $job } 已取消。重试会跳过它，直接运行此作业。
stop-exited = { $agent } 已退出，退出码为 { $status }。
stop-failed = { $agent } 未能完成。{ $cause }
stop-key-refused = 提供商拒绝了 { $resource } 的密钥：{ $said } 管理员可以用 `nodgate resource test { $resource }` 检查，然后重试。
stop-deadline = { $agent } 达到 { $seconds } 秒的时限，已被停止。已有的成果已保留。
stop-no-verdict = { $agent } 的评审未以 `VERDICT: PASS` 或 `VERDICT: FAIL` 结尾，没有结论一律不算通过。

job-unknown = 找不到作业 #{ $job }。`{ $cmd }jobs` 可列出作业。
run-unknown = 找不到运行记录 { $run }。`nodgate runs` 可列出运行记录。
job-out-of-turn = 现在无法对 #{ $job } 执行此操作：它的状态是“{ $status }”。
job-not-asking =
    #{ $job } 的状态是“{ $status }”，因此{ $choice ->
        [raise] 没有可提高的作业预算
       *[other] 无法执行 { $choice }
    }。`{ $cmd }job { $job }` 可查看它需要什么。
brief-size = 作业需要一段说明来描述要做什么，大小不超过 { $megabytes } MB。
note-size = 备注或原因不能超过 { $kilobytes } KB。请缩短后再发送。
diff-empty = #{ $job } 目前还没有任何改动。
revert-unmerged = #{ $job } { $status }且未合并任何内容，没有可撤销的。
revert-exists = #{ $other } 已在撤销 #{ $job }。
revert-gone = `{ $commit }` 已不在 { $branch } 的历史中。请取消此作业，另派一个并说明要撤销什么。
reject-needs-reason = 请说明原因，以便智能体修正：`{ $cmd }reject { $job } REASON`。
answer-needs-words = 回答需要文字：`{ $cmd }note { $job } TEXT`。
no-engineer = { $project } 没有工程师智能体。管理员可用 `nodgate role-assign { $project } AGENT engineer` 指定。
no-test-command = { $stage } 阶段要运行测试，但 { $project } 没有测试命令。管理员可用 `nodgate project set { $project } --test COMMAND` 设置。
approval-named = 只有这些人可以答复：{ $names }。
approval-own = 此作业是你发起的，必须由其他人批准。
approval-twice = 你已经批准过了，还需要其他人批准。
approval-impossible = { $stage } 阶段需要 { $needed } 人批准，但能批准的有 { $able } 人。管理员可将审批人添加为操作员，或修改模板。
decision-unknown = 找不到该事项。`{ $cmd }inbox` 可列出待决定的事项。
decision-stale = 此操作已不适用：计划或作业已有新进展。
decision-already =
    { $name } 已经{ $choice ->
        [approve] 批准
        [reject] 驳回
        [run] 执行
        [discard] 放弃
        [retry] 重试
        [raise] 提高预算
        [admit_operator] 答复
        [admit_viewer] 答复
        [deny] 答复
        [allow] 答复
        [answer] 答复
        [skip] 答复
        [sign_off] 答复
        [accept] 答复
       *[cancel] 取消
    }了。
decision-other-options = 这不是此问题的选项。可选：{ $options }。
decision-other-commit = #{ $job } 当前位于 `{ $commit }`，而不是 `{ $wanted }`。请用 `nodgate diff { $job }` 重新查看。

repo-missing = { $path } 下没有 git 仓库。请指定仓库所在的目录，或用 `git init` 创建。
repo-empty = { $path } 的仓库没有任何提交。请先提交一次：`git add . && git commit -m "Begin"`。
repo-not-sha = 该仓库使用 SHA-256 对象名，nodgate 无法读取。请改用 SHA-1 仓库。
repo-partial = 该仓库是部分克隆，缺少作业所需的文件。请重新克隆，不要加 `--filter`。
repo-unreadable = 无法读取 { $path } 的仓库：{ $cause }
repo-unwritable = 无法更新项目的仓库：{ $cause }。如果有其他 git 命令正在其中运行，请等它结束后重试。
branch-missing = { $path } 的仓库没有分支 `{ $branch }`。请创建该分支，或用 `--branch` 指定其他分支。
submodule-unreachable = 无法获取子模块 { $path } 所固定的提交：{ $cause }。请在项目的仓库运行 `git submodule update --init --recursive`，然后重试。
branch-diverged = 分支 `{ $branch }` 上有不是这个任务创建的提交，它们不会被覆盖。重试会纳入它们并运行关卡。若它们与任务最新的更改冲突，请先移到别的分支。
git-missing = 无法启动 git：{ $cause }。请在服务所在的机器上安装后重试。
remote-invalid = 这不是 git 远程地址。请按 `git clone` 的写法：https://HOST/PATH 或 git@HOST:PATH。
remote-has-credential = 请勿把账号和令牌写在地址中，改用 `--token-ref env:NAME`。
remote-none = 这需要远程仓库，但项目没有。管理员可用 `nodgate project set PROJECT --remote URL` 设置。
remote-empty = { $url } 没有默认分支。请先推送第一个提交，或用 `--branch` 指定。
remote-unreachable = 无法连接 { $url }：{ $cause }。
remote-denied = { $url } 需要有效的令牌。管理员可在 `nodgate project add` 或 `set` 加上 `--token-ref env:NAME`。
remote-refused = { $url } 拒绝了请求：{ $cause }。请检查地址、分支，以及令牌或 SSH 密钥的权限。
remote-rejected = { $url } 拒绝推送：{ $cause }。若分支受保护，管理员可运行 `nodgate project set PROJECT --deliver pull-request`，再重试。
forge-none = 拉取请求需要令牌和已知的平台。管理员可在 `nodgate project add` 或 `set` 加上 `--token-ref env:NAME`，以及 `--forge github` 或 `--forge gitlab`。
forge-limited = { $host } 的速率额度已用完，要求稍候。
forge-refused = { $host } 返回 { $status }：`{ $said }`。请确认项目的令牌有效，且具备 docs/delivery.md 所列权限。
forge-garbled = 无法读取 { $host } 的响应：{ $cause }。请检查项目的 `--forge`。
changes-invalid = 无法提交智能体的改动：{ $cause }。
changes-filtered = 智能体修改了 { $path }，而该文件需经 git 过滤器 `{ $filter }` 处理。nodgate 不运行过滤器，因此智能体的改动均未提交。请重试，并附上备注，要求不要修改此类文件。
checkout-index = 无法读取项目工作目录的索引：{ $cause }。如果是拆分索引或稀疏索引，请在该目录运行 `git update-index --no-split-index` 或 `git sparse-checkout reapply --no-sparse-index`，然后重试。
checkout-busy = 项目的工作目录中正在进行 `{ $branch }` 的合并或变基。请完成或中止后重试。
checkout-in-the-way = 项目的工作目录中有 { $count } 个未提交的文件会被覆盖：{ $files }。请先提交、stash 或移走，然后重试。

sandbox-missing = 未安装 bubblewrap，因此无法运行作业。请在服务所在的机器上安装：`sudo apt install bubblewrap` 或 `sudo dnf install bubblewrap`。
sandbox-forbidden = 这台机器不允许 bubblewrap 创建命名空间（`{ $said }`），因此无法运行作业。请允许非特权用户命名空间：docs/sandbox.md 中有 Ubuntu、Debian 和容器的配置步骤。
sandbox-broken = 沙箱无法启动，因此无法运行作业：`{ $said }`。所需条件见 docs/sandbox.md。
sandbox-needs-linux = 本地沙箱需要 Linux。请在这里使用 `isolation: container`。
container-no-engine = 容器需要 Podman 或 Docker，但服务的机器上两者都没有。请安装其一，或在 [jobs] 下设置 `container_engine`。
container-no-runner = 容器需要静态链接的运行器，但它不在 { $path }。请用 `make runner` 构建，或在 [jobs] 下设置 `runner`。
container-no-image = 默认镜像尚未构建。管理员可以运行 `nodgate components install image`，或用 `nodgate project set PROJECT --image IMAGE` 指定一个。
container-broken = 容器未能运行：`{ $said }`。docs/containers.md 列出了它的需求。
run-vanished = 沙箱未返回结果就结束了，可能因内存不足被终止。{ $said }
run-garbled = 无法读取沙箱的报告：{ $cause }。
run-broke = 无法处理工作区：{ $cause }。
run-no-program = 无法在沙箱中启动 `{ $program }`：{ $cause }。它必须位于 /usr 下、已知的工具链中或仓库内。
run-too-large = 改动超过 { $files } 个文件或 { $megabytes } MB。如果是构建产物，请添加到 `.gitignore`。
run-too-many = 它同时有超过 { $count } 个进程与线程。这个上限由 [jobs] 下的 `max_processes` 设置。
run-out-of-memory = 它用了超过 { $megabytes } MB 的内存（含 /tmp 中的文件）。这个上限由 [jobs] 下的 `max_memory_mb` 设置。
run-submodule = 它修改了子模块 { $path }，那是另一个仓库，因此这部分没有保留。请附上不要动它的备注后重试。
agent-not-installed = `{ $program }` 没有安装在沙箱看得到的地方。管理员可以用 `nodgate components install` 安装。
acp-said = 它说：{ $said }
acp-stopped = 它提前结束了回合，原因是 `{ $reason }`。
acp-out-of-calls = 它在 { $count } 次工具调用后仍未完成，这是订阅账号单次运行的上限。目前的成果已保留。
lite-missteps = { $model } 连续 { $count } 次发出无效的工具调用。可能是模型太小而无法胜任，或其服务器不支持工具。
lite-out-of-steps = 模型执行 { $count } 步后仍未完成。
lite-unreadable = 模型的回复不符合其资源的 API 格式（flavor）：{ $said }
lite-key-refused = 提供商拒绝了密钥：{ $said } 管理员可用 `nodgate resource test` 检查。
model-refused = 模型调用失败，状态码 { $status }：{ $said }
