# Model-made translation of en/pages.ftl.

page-sign-in = 로그인하려면 `nodgate serve` 명령이 출력한 링크를 열거나, 관리자에게 `nodgate user link NAME` 명령으로 링크를 만들어 달라고 요청하세요.
page-link-used = 이미 사용했거나 만료된 링크입니다. 봇과의 개인 채팅에서 `link`를 쓰거나 `nodgate user link NAME`으로 새로 받으세요.
page-sign-in-title = 로그인
page-sign-in-oidc = 싱글 사인온으로 계속
page-name = 사용자 이름
page-password = 비밀번호
sign-in-wrong = 이름이나 비밀번호가 틀렸습니다.
sign-in-stale = 이 브라우저에서 시작한 로그인이 아니거나 시간이 지났습니다. 다시 시작하세요.
sign-in-unavailable = 로그인 제공자가 로그인을 처리하지 못했습니다: { $cause }. 다시 시도하거나 관리자에게 [sign_in] 확인을 요청하세요.
sign-in-unknown = 신원은 확인되었지만 여기에 접근 권한이 없습니다. 관리자가 `nodgate user add`(이미 사용자라면 `nodgate user set`)에 `--sso { $address }`를 지정할 수 있습니다.
page-foreign = 다른 사이트에서 온 요청이므로 거부되었습니다.
page-file-unknown = 채팅에 해당 파일이 없습니다.
page-message-size = 메시지는 비워 둘 수 없으며 최대 { $kilobytes } KB입니다.
page-home = 채팅으로 돌아가기
page-sign-out = 로그아웃
page-welcome = 어떤 일을 해 드릴까요?
page-welcome-more = 내용을 설명하면 플래너가 태스크를 제안하고 확인을 요청합니다. 명령 목록을 보려면 /help를 보내세요.
page-show-card = 카드 보기
page-message = 메시지
page-placeholder = 변경할 내용이나 /help를 입력하세요
page-send = 보내기
page-typing = 플래너가 생각 중입니다…
page-offline = 연결이 끊겨 다시 시도하고 있습니다. 로그아웃되었다면 페이지를 새로 고치세요.
page-unsent = nodgate에 전달되지 않았습니다. 다시 시도하세요.
