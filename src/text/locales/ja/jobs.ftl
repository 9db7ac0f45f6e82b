# Model-made translation of en/jobs.ftl.

card-job = #{ $job } { $title }
card-origin = { $project } · { $name }
card-cost = { $cost } / { $cap }
card-reworks = 手直し { $count } 回
card-diff = { $files } ファイル、+{ $added } −{ $removed }
card-approved = { $name } さんが承認
card-approvals = { $needed } 人中 { $given } 人が承認
card-approvers = 承認者：{ $names }
card-not-requester = { $name } さんは自分のジョブを承認できません
card-refused = 🚫 サンドボックスが拒否した接続先: `{ $hosts }`
card-how-to-allow = 管理者は `nodgate project set { $project } --host { $host }` で許可できます
tests-counted =
    { $count ->
        [0] テストコマンドは成功（実行されたテストなし）
       *[other] テスト { $count } 件成功
    }
tests-passed = テスト成功
tests-flaky = { $result }（再実行でのみ成功、不安定）
metric-met = { $stage }: 測定値 { $value }
base-fails = ベースのコミットもこのゲートに失敗します。
base-fails-otherwise = ⚠️ ベースのコミットもこのゲートに失敗しますが、出力が異なるため、このジョブがほかにも壊した可能性があります。出力の全文に両方があります。
base-passes = ベースのコミットはこのゲートを通ります。
checks-changed = ⚠️ このジョブは既存のチェックを変更しています: `{ $files }`
known-failure = ⚠️ { $stage } のゲートは失敗していますが、既知の失敗として許容されました。
tests-none = テスト未実行
agent-said = エージェントの回答：「{ $words }」
review-said = レビュー：「{ $words }」
review-passed = レビュー通過
review-earlier = 以前のコミット `{ $commit }` でレビュー済み

job-status =
    { $status ->
        [queued] 実行待ち
        [running] 実行中
        [waiting] 承認待ち
        [blocked] 停止中
        [done] 完了
       *[cancelled] キャンセル済み
    }
doing-start = 実行待ち
doing-queued = 実行枠の空き待ち
doing-after = { $jobs } の完了後に開始
doing-stage = { $stage } を実行中
doing-fix = { $agent } が { $stage } で対応中
doing-stage-short = { $stage } ステージ
doing-activity = { $agent }：`{ $what }`
doing-question = { $agent } が回答を待っています: `{ $words }`
doing-tests = テストを実行中
doing-asking = 承認待ち
doing-merge = マージ中
doing-offered = プルリクエストのマージ待ち
pull-number = プルリクエスト { $number }
pull-checks-running = チェックは未完了
pull-checks-passed = チェック合格
pull-body = nodgate がジョブ { $job } のために作成しました。失敗したチェックと、プッシュ権限のある人のレビューコメントはエージェントに戻されます。

    { $details }
done-merged = `{ $commit }` としてマージしました
done-on-branch = 完了しました。作業内容はブランチ `{ $branch }` にあります。
done-unchanged = 完了しました。変更がなかったため、反映するものはありません。
cancelled = キャンセルしました。
cancelled-on-branch = キャンセルしました。ここまでの作業内容はブランチ `{ $branch }` にあります。
cancelled-pull = プルリクエストとともにキャンセルされました。作業はブランチ `{ $branch }` にあります。

ask-merge = `{ $commit }` を { $branch } にマージしますか？
ask-push = `{ $commit }` をリモートの { $branch } にプッシュしますか？
ask-pull = `{ $commit }` の { $branch } へのプルリクエストを作成しますか？
ask-pull-again = プルリクエストを `{ $commit }` に更新しますか？
ask-stage = { $stage }（`{ $commit }` 時点）を承認しますか？
ask-vouch = `{ $commit }` で変更されたチェックを承認しますか？
ask-close = このジョブによる変更はありません。クローズしますか？
ask-question = #{ $job }: { $agent } からの質問: { $words }
ask-permission = #{ $job }: { $agent } が許可を求めています: `{ $words }`
question-how = 自分の言葉で答えるには、これに返信するか `{ $cmd }note #{ $job } TEXT` を送ってください。
question-answered =
    { $choice ->
        [answer] { $name } の回答: { $words }
        [allow] { $name } が今回だけ許可しました
        [deny] { $name } が拒否しました
       *[skip] { $name } はエージェントに任せました。
    }
question-withdrawn = エージェントはもうこの回答を待っていません。

failure-tests = テストが失敗しました
failure-metric = 測定値がしきい値に届きませんでした
failure-guard = チェックの変更やスキップによってのみゲートを通過しました
failure-setup = テストコマンドを実行できませんでした（環境設定の問題）
failure-review = レビュアーが変更を求めました
failure-rejected = { $name } さんが差し戻しました
failure-conflict = 変更がベースブランチと競合しています
failure-checks = プルリクエストのチェックが失敗しました
failure-comments = { $name } さんのレビューコメント
fixing = { $what }。手直し中です：
fixing-cycle = { $what }。手直し中です（{ $cycle } 回目、最大 { $most } 回）：
stop-cycles =
    { $what }。{ $count ->
        [0] このステージでは手直しが許可されていません
       *[other] { $count } 回手直ししても解消しませんでした
    }。再試行すると、もう一度手直しに戻します。
stop-setup = テストコマンドをまだ実行できません。必要なホストを許可するか、足りないものをサービスのマシンにインストールするか、`nodgate project set` でテストやセットアップのコマンドを直してから、再試行してください。
stop-paused = 一時停止中です。{ $why } その後ジョブは自動で再開します。再試行を押すと今すぐ試します。
stop-outage = { $why } ジョブは { $time } に自動で再試行します。再試行を押すと今すぐ試します。
agent-resting = { $agent } は { $time } までレート制限、上限、または障害の影響を受けています（「{ $said }」）。
stop-leaked = { $agent } がログイン情報をファイルに書き込んだため、この実行の変更は何もコミットされませんでした。再試行すると直前のコミットからやり直します。
stop-blocked = { $what }。このステージは停止して人の判断を待ちます。再試行すると手直しに戻します。
stop-no-writer = { $what }。これより前に、ファイルを変更できるステージがありません。再試行すると、このステージをもう一度実行します。
stop-attachment = { $problem }再試行すると、そのファイルなしでジョブを実行します。
stop-dependency = このジョブが依存する #{ $job } はキャンセルされました。再試行すると、その変更なしでこのジョブを実行します。
stop-exited = { $agent } がステータス { $status } で終了しました。
stop-failed = { $agent } は作業を完了できませんでした。{ $cause }
stop-key-refused = プロバイダーが { $resource } のキーを拒否しました: { $said } 管理者が `nodgate resource test { $resource }` で確認してから、再試行してください。
stop-deadline = 制限時間の { $seconds } 秒に達したため、{ $agent } を停止しました。ここまでの作業内容は残っています。
stop-no-verdict = { $agent } のレビューの末尾に `VERDICT: PASS` も `VERDICT: FAIL` もありません。判定がない場合は通過になりません。

job-unknown = ジョブ #{ $job } はありません。`{ $cmd }jobs` で一覧を表示できます。
run-unknown = 実行履歴 { $run } はありません。`nodgate runs` で一覧を表示できます。
job-out-of-turn = #{ $job } は「{ $status }」のため、今はその操作を行えません。
job-not-asking =
    #{ $job } は「{ $status }」のため、{ $choice ->
        [raise] 増額するジョブ予算はありません
       *[other] { $choice } の対象はありません
    }。必要な対応は `{ $cmd }job { $job }` で確認できます。
brief-size = ジョブには作業内容の説明（{ $megabytes } MB 以内）が必要です。
note-size = メモや理由は { $kilobytes } KB までです。短くして送信してください。
diff-empty = #{ $job } にはまだ変更がありません。
revert-unmerged = #{ $job } は{ $status }で、何もマージしていないため取り消せません。
revert-exists = #{ $other } がすでに #{ $job } を取り消し中です。
revert-gone = `{ $commit }` はもう { $branch } の履歴にありません。このジョブをキャンセルし、取り消す内容を書いて依頼してください。
reject-needs-reason = エージェントが修正できるよう、理由を添えてください：`{ $cmd }reject { $job } REASON`
answer-needs-words = 回答には本文が必要です: `{ $cmd }note { $job } TEXT`。
no-engineer = { $project } にはエンジニアがいません。管理者が `nodgate role-assign { $project } AGENT engineer` で指定できます。
no-test-command = ステージ { $stage } はテストを実行しますが、{ $project } にはテストコマンドがありません。管理者が `nodgate project set { $project } --test COMMAND` で設定できます。
approval-named = 回答できるのは次の方だけです：{ $names }
approval-own = このジョブはあなたが依頼したため、ほかの人の承認が必要です。
approval-twice = あなたはすでに承認しています。ほかの人の承認も必要です。
approval-impossible = ステージ { $stage } には { $needed } 人の承認が必要ですが、承認できる人は { $able } 人です。管理者が承認者をオペレーターとして追加するか、テンプレートを変更できます。
decision-unknown = 該当する項目はありません。`{ $cmd }inbox` で判断待ちの項目を表示できます。
decision-stale = プランまたはジョブが先に進んだため、この操作は無効です。
decision-already =
    { $name } さんがすでに{ $choice ->
        [approve] 承認しました
        [reject] 差し戻しました
        [run] 実行しました
        [discard] 破棄しました
        [retry] 再試行しました
        [raise] 予算を増額しました
        [admit_operator] 回答しました
        [admit_viewer] 回答しました
        [deny] 回答しました
        [allow] 回答しました
        [answer] 回答しました
        [skip] 回答しました
        [sign_off] 回答しました
        [accept] 回答しました
       *[cancel] キャンセルしました
    }。
decision-other-options = この質問にはその回答を選べません。選択肢：{ $options }
decision-other-commit = #{ $job } の現在のコミットは `{ $wanted }` ではなく `{ $commit }` です。`nodgate diff { $job }` でもう一度確認してください。

repo-missing = { $path } に git リポジトリがありません。リポジトリのあるフォルダーを指定するか、`git init` で作成してください。
repo-empty = { $path } のリポジトリにはコミットがありません。先にコミットしてください：`git add . && git commit -m "Begin"`
repo-not-sha = そのリポジトリは SHA-256 のオブジェクト名を使用しているため、nodgate では読み取れません。SHA-1 のリポジトリを使用してください。
repo-partial = そのリポジトリは部分クローンのため、ジョブに必要なファイルが不足しています。`--filter` を付けずにクローンし直してください。
repo-unreadable = { $path } のリポジトリを読み取れません：{ $cause }
repo-unwritable = プロジェクトのリポジトリを更新できませんでした：{ $cause }。別の git コマンドが実行中の場合は、終了を待ってから再試行してください。
branch-missing = { $path } のリポジトリにブランチ `{ $branch }` がありません。作成するか、`--branch` で別のブランチを指定してください。
submodule-unreachable = サブモジュール { $path } が指すコミットを取得できません: { $cause }。プロジェクトのリポジトリで `git submodule update --init --recursive` を実行してから、再試行してください。
branch-diverged = ブランチ `{ $branch }` にこのジョブが作っていないコミットがあり、上書きはしません。再試行するとそれらを取り込んでゲートを実行します。ジョブの最新の作業と競合する場合は、先に別のブランチへ移してください。
git-missing = git を起動できませんでした：{ $cause }。サービスを実行しているマシンにインストールしてから再試行してください。
remote-invalid = git リモートのアドレスではありません。`git clone` と同じく https://HOST/PATH か git@HOST:PATH と書いてください。
remote-has-credential = アドレスに名前やトークンを含めず、`--token-ref env:NAME` を指定してください。
remote-none = リモートが必要ですが未設定です。管理者が `nodgate project set PROJECT --remote URL` で設定できます。
remote-empty = { $url } に既定のブランチがありません。最初のコミットをプッシュするか、`--branch` で指定してください。
remote-unreachable = { $url } に接続できません：{ $cause }。
remote-denied = { $url } には有効なトークンが必要です。管理者が `nodgate project add` か `set` に `--token-ref env:NAME` を指定できます。
remote-refused = { $url } に拒否されました：{ $cause }。アドレス、ブランチ、トークンや SSH 鍵の権限を確認してください。
remote-rejected = { $url } がプッシュを拒否しました：{ $cause }。保護ブランチなら、管理者が `nodgate project set PROJECT --deliver pull-request` を実行してから再試行してください。
forge-none = プルリクエストにはトークンとフォージの種類が必要です。管理者が `nodgate project add` か `set` に `--token-ref env:NAME` と、`--forge github` または `--forge gitlab` を指定できます。
forge-limited = { $host } のレート制限に達したため待機します。
forge-refused = { $host } の応答は { $status } でした：`{ $said }`。トークンが有効で、docs/delivery.md の権限があるか確認してください。
forge-garbled = { $host } の応答を読めません：{ $cause }。プロジェクトの `--forge` を確認してください。
changes-invalid = エージェントの変更をコミットできません：{ $cause }。
changes-filtered = エージェントが、git フィルター `{ $filter }` の対象である { $path } を変更しました。nodgate はフィルターを実行しないため、エージェントの変更は一切コミットされていません。このようなファイルを変更しないようメモを添えて再試行してください。
checkout-index = プロジェクトの作業ツリーのインデックスを読み取れません：{ $cause }。分割インデックスまたはスパースインデックスの場合は、その作業ツリーで `git update-index --no-split-index` または `git sparse-checkout reapply --no-sparse-index` を実行してから再試行してください。
checkout-busy = プロジェクトの作業ツリーで `{ $branch }` のマージまたはリベースが進行中です。完了または中止してから再試行してください。
checkout-in-the-way = プロジェクトの作業ツリーにある未コミットのファイル { $count } 件が上書きされてしまいます：{ $files }。コミット、stash、移動のいずれかを行ってから再試行してください。

sandbox-missing = bubblewrap がインストールされていないため、ジョブを実行できません。サービスを実行しているマシンに `sudo apt install bubblewrap` または `sudo dnf install bubblewrap` でインストールしてください。
sandbox-forbidden = このマシンでは bubblewrap が名前空間を作成できないため（`{ $said }`）、ジョブを実行できません。非特権ユーザー名前空間を許可してください。Ubuntu、Debian、コンテナでの手順は docs/sandbox.md にあります。
sandbox-broken = サンドボックスが起動しないため、ジョブを実行できません：`{ $said }`。要件は docs/sandbox.md にあります。
sandbox-needs-linux = ローカルサンドボックスには Linux が必要です。ここでは `isolation: container` を使ってください。
container-no-engine = コンテナには Podman か Docker が必要ですが、サービスのマシンにどちらもありません。インストールするか、[jobs] の `container_engine` を設定してください。
container-no-runner = コンテナには静的リンクのランナーが必要ですが、{ $path } にありません。`make runner` でビルドするか、[jobs] の `runner` を設定してください。
container-no-image = 既定のイメージがまだビルドされていません。管理者が `nodgate components install image` を実行するか、`nodgate project set PROJECT --image IMAGE` で指定してください。
container-broken = コンテナを実行できませんでした: `{ $said }`。必要なものは docs/containers.md にあります。
run-vanished = サンドボックスが結果を返さずに終了しました。メモリ不足で強制終了された可能性があります。{ $said }
run-garbled = サンドボックスのレポートを読み取れませんでした：{ $cause }。
run-broke = ワークスペースを処理できませんでした：{ $cause }。
run-no-program = サンドボックス内で `{ $program }` を起動できません：{ $cause }。/usr 以下、既知のツールチェーン内、またはリポジトリ内に置く必要があります。
run-too-large = 変更が { $files } ファイルまたは { $megabytes } MB を超えています。ビルド成果物であれば `.gitignore` に追加してください。
run-too-many = プロセスとスレッドが同時に { $count } 個を超えました。この上限は [jobs] の `max_processes` で決まります。
run-out-of-memory = /tmp のファイルを含めて { $megabytes } MB を超えるメモリを使いました。この上限は [jobs] の `max_memory_mb` で決まります。
run-submodule = 別のリポジトリであるサブモジュール { $path } を変更したため、その部分は保存されませんでした。触れないようメモを添えて再試行してください。
agent-not-installed = `{ $program }` がサンドボックスから見える場所にありません。管理者が `nodgate components install` でインストールできます。
acp-said = エージェントの応答: { $said }
acp-stopped = `{ $reason }` という理由でターンを途中で終えました。
acp-out-of-calls = サブスクリプションでの 1 回の実行の上限である { $count } 回のツール呼び出しでも終わりませんでした。ここまでの作業は保存されています。
lite-missteps = { $model } が無効なツール呼び出しを { $count } 回続けて行いました。この作業にはモデルが小さすぎるか、サーバーがツールに対応していない可能性があります。
lite-out-of-steps = モデルは { $count } ステップ以内に作業を完了できませんでした。
lite-unreadable = モデルの応答がリソースの API 形式（flavor）と一致しません：{ $said }
lite-key-refused = プロバイダーがキーを拒否しました：{ $said } 管理者が `nodgate resource test` で確認できます。
model-refused = モデルの呼び出しがステータス { $status } で失敗しました：{ $said }
