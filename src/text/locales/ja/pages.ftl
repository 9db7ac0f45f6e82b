# Model-made translation of en/pages.ftl.

page-sign-in = ログインするには、`nodgate serve` が表示したリンクを開くか、管理者に `nodgate user link NAME` でリンクを発行してもらってください。
page-link-used = そのリンクは使用済みか期限切れです。ボットとのダイレクトチャットで `link` を使うか、`nodgate user link NAME` で作り直してください。
page-sign-in-title = サインイン
page-sign-in-oidc = シングルサインオンで続行
page-name = ユーザー名
page-password = パスワード
sign-in-wrong = ユーザー名かパスワードが違います。
sign-in-stale = このブラウザーで始めたサインインではないか、時間切れです。やり直してください。
sign-in-unavailable = サインインプロバイダーでサインインできませんでした：{ $cause }。やり直すか、管理者に [sign_in] の確認を依頼してください。
sign-in-unknown = 本人確認はできましたが、ここへのアクセス権がありません。管理者が `nodgate user add`（登録済みなら `nodgate user set`）に `--sso { $address }` を指定できます。
page-foreign = 別のサイトからのリクエストのため、拒否しました。
page-file-unknown = このチャットに該当するファイルはありません。
page-message-size = メッセージには { $kilobytes } KB 以内のテキストを入力してください。
page-home = チャットに戻る
page-sign-out = ログアウト
page-welcome = 何をしましょうか？
page-welcome-more = 内容を入力すると、プランナーがタスクを提案して確認を求めます。コマンドの一覧は /help で表示できます。
page-show-card = カードを表示
page-message = メッセージ
page-placeholder = 変更したい内容、または /help を入力
page-send = 送信
page-typing = プランナーが考えています…
page-offline = 接続されていません。再接続しています。ログアウトされた場合は、ページを再読み込みしてください。
page-unsent = nodgate に届きませんでした。もう一度お試しください。
