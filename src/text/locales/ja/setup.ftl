# Model-made translation of en/setup.ftl.

internal-error = nodgate の内部でエラーが発生しました。原因はサービスのログで確認できます。
name-invalid = 「{ $name }」は名前に使えません。英数字、ハイフン、ドット、アンダースコアを使って { $max } 文字以内にし、先頭は英数字にしてください。
name-unknown =
    { $what }「{ $name }」は見つかりません。{ $count ->
        [0] { $how }
       *[other] 次から選んでください：{ $known }
    }
noun-user = ユーザー
noun-team = チーム
noun-project = プロジェクト
noun-resource = リソース
noun-agent = エージェント
noun-template = テンプレート
how-user = `nodgate user add` で追加してください。
how-team = `nodgate team add` で追加してください。
how-project = 管理者が `nodgate init` で追加できます。
how-resource = `nodgate resource add` で追加してください。
how-agent = `nodgate agent add` で追加してください。
how-template = `nodgate template add` で追加してください。

role-viewer = 閲覧者
role-operator = オペレーター
role-admin = 管理者
role-too-low = この操作には{ $needed }ロールが必要ですが、あなたのロールは{ $held }です。管理者に依頼してください。
user-exists = ユーザー { $name } はすでに存在します。ロールを変更するには `nodgate user set { $name } --role ROLE` を実行してください。
owner-stays = オーナーは削除も降格もできません。データフォルダーを開ける人がオーナーです。

project-exists = プロジェクト { $project }（{ $repo }）はすでに存在します。別の名前にする（`init` では `--name` で指定）か、`nodgate project set { $project }` で変更してください。
project-busy = 未完了のジョブ（{ $count }）があるため実行できません。先に完了かキャンセルしてください。`{ $cmd }jobs` で一覧できます。
project-paused = { $project } は一時停止中です。チャットの `run` か `nodgate project resume { $project }` で再開してください。
project-closed = { $project } は終了しています。チャットの `reopen` か `nodgate project reopen { $project }` で再開してください。
project-out-of-turn = 現在の { $project }（{ $state }）ではできません。
project-nothing-running = { $project } に実行中や待機列のジョブはありません。人を待つジョブは `{ $cmd }cancel N` でキャンセルできます。
project-unconfirmed = 何も削除していません。確認のため名前をもう一度指定してください：{ $project }。
project-other-kind = フォルダーと URL の間では変更できません。新しいプロジェクトとして追加するか、`--remote` を設定してください。
project-clone-merge = URL で追加したプロジェクトには、マージ先のローカルリポジトリがありません。`--deliver push` か `--deliver pull-request` を選んでください。
endpoint-invalid = このエンドポイントは使えません：{ $cause }。
secret-ref-invalid = このシークレット参照は使えません：{ $cause }。
secret-missing = nodgate の実行環境で `{ $reference }` が空か未設定です。設定してから nodgate を再起動してください。
secret-malformed = `{ $reference }` に空白やキーには使われない文字が含まれています。キーだけを設定してください。
secret-unreadable = キーファイル { $path } を読み取れません：{ $cause }。
agent-lite-needs = lite エージェントには `--resource` と `--model` が必要です。プログラムは指定できません。
agent-command-needs = このエグゼキューターにはプログラムが必要です。最後に `--` に続けて書いてください。
agent-needs-access = { $executor } にはモデルへの経路が 1 つ必要です: `--resource`、またはサブスクリプション用の `--login`。
agent-needs-model = リソースで動かす場合、{ $executor } には `--model` が必要です。
agent-wrong-flavor = { $executor } は { $resource } の API に対応していません。次の種類のリソースを指定してください: { $flavors }。
login-unsupported = { $executor } はサブスクリプションのログインでは動きません。使えるのは claude-code、codex、grok だけです。`--resource` を指定してください。
login-not-allowed = { $agent } はサブスクリプションのログインを保持し、予算の外で動きます。管理者が `nodgate project set { $project } --allow-logins` で許可できます。
login-signed-out = アカウント { $login } は未ログインか、ログインの期限が切れています。サービスのマシンで `nodgate login { $login } --executor { $executor }` を実行してください。{ $said }
mount-missing = { $path } をマウントできません: { $cause }。サービスのマシン上に存在する必要があります。
mount-own = マウント { $path } は nodgate 自身のデータや設定を見せてしまいます。`nodgate project set { $project } --remove { $path }` で外し、より狭いフォルダーをマウントしてください。
environment-unknown = プロジェクトに「{ $name }」というホスト、マウント、変数、サービスはありません。`nodgate project set PROJECT` だけで現在の設定を表示できます。
environment-size = ホスト、マウント、変数、サービスはそれぞれ最大 { $most } 個です。`--remove` でいくつか外してください。
variable-invalid = 変数は NAME=VALUE の形で、名前には英数字とアンダースコアだけを使ってください。
image-invalid = 「{ $image }」はイメージ名ではありません。`node:22` のように書いてください。
component-not-ours = nodgate は { $name } をインストールしません。システムのパッケージマネージャーか提供元のインストーラーを使ってください。
component-version = インストールするバージョンが「{ $version }」です。`--version` で 1.2.3 のように指定し、レジストリに接続できるか確認してください。
component-failed = インストーラーが失敗しました。以前のものはそのまま残っています。最後の出力: { $said }
template-unattended = このテンプレートは、誰の承認も得ずにマージします。
template-role-empty = { $role } ロールのエージェントがいないため、そのステージはジョブ自体の担当エージェントが実行します。
template-invalid = テンプレートは保存されませんでした：{ $cause }
prompt-size = ロールのプロンプトは最大 { $kilobytes } KB です。短くしてください。

period-total = 総
period-daily = 日次
period-monthly = 月次
amount-usd = { $amount }
amount-tokens = { $amount } トークン
budget-owner = { $scope }
budget-owner-on = { $scope }（{ $resource }）
budget-standing = { $owner } は{ $period }予算 { $cap } のうち { $spent } を使用しました。
budget-spent = { $standing }この呼び出しには残額が足りません。管理者が `nodgate budget set { $budget } --usd N`（または `--tokens N`）で増額できます。
scope-invalid = 「{ $scope }」では支払い元を特定できません。project:ID、team:ID、user:NAME、agent:ID、installation のいずれかで指定してください。
grant-missing = { $resource } の利用権が { $scope } に付与されていません。管理者が `nodgate grant add { $resource } { $scope }` で付与できます。
price-missing = モデル { $model } の価格が未設定のため、費用の上限を見積もれません。管理者が `nodgate price set { $model } --input USD --output USD` で設定できます。
price-for-all = すべてのモデルに同じ価格を設定するには `--resource` が必要です。
price-not-set = そこには { $model } の価格が設定されていません。`nodgate price list` で確認できます。
price-table-unusable = 価格表を使えないため、価格は変わっていません：{ $cause }。再試行するか、`--from URL` でコピーを指定してください。
fallback-unfit = { $resource } はフォールバックにできません。同じ flavor の別のリソースが必要です。
usage-by-unknown = 「{ $word }」では集計できません。day、project、job、agent、person、resource、model から選んでください。
date-invalid = 「{ $date }」は日付ではありません。2027-01-31 のように年、月、日の順で書いてください。
grant-other-period = { $scope } には期間の異なるその許可（番号 { $id }）がすでにあります。`nodgate budget set { $id } --period PERIOD` で変更するか、`nodgate budget set { $scope } --period PERIOD` で上限を追加してください。
dates-reversed = 開始日が終了日より後です。入れ替えてください。
fallback-in-use = { $resource } のフォールバック先なので、flavor は変更できません。先に { $resource } を変更してください。
sso-taken = そのアドレスはすでに { $name } としてサインインします。先に `nodgate user set { $name } --sso ''` で解除してください。
budget-job-spent = { $standing }次のモデル呼び出しには残額が足りません。ここまでの作業は残り、管理者が予算を増額できます。
budget-near = ⚠️ { $standing }80% 以上に達しました。上限に達すると作業は一時停止します。
budget-overrun = ⚠️ { $resource } が { $model } の呼び出しに { $charged } を請求しました（最大見積もりは { $held }）。全額を記録し、`nodgate usage` に超過件数が出ます。プロバイダーが出力上限を守っているか確認してください。
budget-empty = 予算には `--usd`、`--tokens`、`--max-concurrency` のいずれかが必要で、負の値は使えません。
budget-job-period = ジョブの予算はジョブ全体に対するものです。`--period` を外してください。
budget-other-period = その予算は別の期間のものです。この期間の予算はスコープを指定して設定してください。
budget-unknown = 予算または利用権 { $id } はありません。`nodgate budget list` で一覧できます。
key-unknown = キー { $id } はありません。`nodgate key list` で一覧を表示できます。
checkpoint-missing = 完全なチェックポイントが含まれていません。`checkpoint:` から最後の文字まで貼り付けてください。
token-days = トークンの有効期間は 1〜{ $most } 日です。
token-unknown = トークンまたはサインイン { $id } はありません。`nodgate user tokens` で一覧できます。
sign-up-closed = 新規登録は閉じているため招待していません。`nodgate user add NAME --sso ADDRESS` で追加してください。
too-many-attempts = 失敗が多すぎます。{ $minutes } 分後にやり直してください。
host-unknown = このホスト名は設定されていません。管理者が [admin] の `public_url` を設定できます。
dispatch-key-reused = その冪等キーは別のリクエストで #{ $job } を開始しました。新しいジョブには新しいキーを使ってください。

gateway-key-wrong = このキーは存在しないか、失効しているか、対応する実行が終了しています。管理者が `nodgate key add RESOURCE project:ID` で発行できます。
gateway-path-unknown = ゲートウェイが扱うのは Messages、Chat Completions、Responses、Gemini の generateContent、埋め込みと、そのトークン計数およびモデル一覧だけです。管理者はリソースに `--allow PATH` を指定できます。
gateway-wrong-api = このキーは、別の API を使う { $resource } 用です。リクエストは /v1/{ $path } に送信してください。
gateway-malformed = リクエストを読み取れません：{ $cause }。
gateway-model-refused = { $resource } ではモデル { $model } を使えません。使えるのは { $known } です。
gateway-unbounded = `{ $feature }` は呼び出し前に費用の上限を決められないため拒否しました。外すか、管理者がリソースに `--allow { $feature }` を指定してください。
body-too-large = リクエストが { $megabytes } MB を超えているか、途中で切れています。
provider-unreachable = { $resource } に接続できません：{ $cause }。起動していることと、エンドポイントが正しいことを確認してください。
provider-key-refused = プロバイダーがキー（{ $reference }）を拒否しました。キーが有効で、このプロバイダー用であることを確認してください。応答：{ $said }
provider-models = { $count } 件のモデルが見つかりました。
provider-no-models = { $status } が返されましたが、モデルの一覧ではありませんでした。エンドポイントと API 形式（flavor）を確認してください。応答：{ $said }

api-token-wrong = トークンがないか、間違っているか、失効しています。`nodgate user token NAME` で発行し、`Authorization: Bearer TOKEN` として送信してください（コマンドラインでは `NODGATE_TOKEN` に設定します）。
api-path-unknown = API にそのパスはありません。仕様は /api/openapi.json にあります。
api-malformed = リクエストを読み取れません：{ $cause }
