# Model-made translation of en/chat.ftl.

pair-first = 페어링되지 않은 계정입니다. 관리자에게 코드를 받은 뒤 `{ $cmd }pair CODE` 명령을 보내세요.
pair-asked = 페어링되지 않은 계정이어서 관리자에게 사용 허가를 요청했습니다. 코드가 있다면 `{ $cmd }pair CODE` 명령을 보내세요.
pair-in-private = 여기에 코드를 표시하면 누구나 사용자님을 사칭할 수 있습니다. 저와의 개인 채팅에서 요청하세요.
pair-another = 본인의 다른 계정을 페어링하려면 그 계정에서 `pair { $code }` 문구를 명령으로 보내거나 저를 멘션한 뒤에 적어 보내세요. 코드는 { $minutes }분 안에 한 번만 사용할 수 있습니다.
link-made = 이것을 브라우저에 복사하세요. { $minutes }분 안에 한 번 쓸 수 있습니다: `{ $link }`
checkpoint-posted = 감사 로그: `{ $checkpoint }`
checkpoints-on = 로그가 늘어난 날마다 이 채팅에 하나씩 게시됩니다. `nodgate audit verify --checkpoint`에 넘기면 대조할 수 있습니다.
checkpoints-off = 이 채팅에는 더 이상 체크포인트가 게시되지 않습니다.
pair-wrong = 코드가 틀렸거나, 이미 사용되었거나, 발급된 지 { $minutes }분이 지났습니다. 관리자가 `nodgate user pair NAME` 명령으로 새로 발급할 수 있습니다.
paired = { $name }({ $role }) 계정으로 페어링되었습니다. 원하는 일을 알려 주시거나 `{ $cmd }help` 명령을 보내세요.
ask-admit = { $name }({ $channel }, ID `{ $id }`) 님이 nodgate 사용을 요청했습니다. 이름은 누구나 마음대로 정할 수 있으므로 요청할 것으로 알고 있던 사람만 허가하세요.
admit-answered =
    { $choice ->
        [admit_operator] { $name } 님이 이 사용자를 운영자로 허가했습니다.
        [admit_viewer] { $name } 님이 이 사용자를 뷰어로 허가했습니다.
       *[deny] { $name } 님이 요청을 거부했습니다.
    }
admit-paired = 이 사용자는 그 뒤에 코드로 페어링했습니다.
admitted = { $name } 님, 환영합니다. 관리자가 사용을 허가했습니다({ $role }). 메시지를 다시 보내거나 `{ $cmd }help` 명령을 보내세요.
how-use = 이름을 확인하거나 관리자에게 해당 팀에 추가해 달라고 요청하세요.
language-choices = `{ $cmd }language CODE` 명령으로 다음 중 하나를 선택하세요: { $known }.
language-set = 여기서는 한국어로 말하겠습니다.
chat-no-projects = 아직 사용할 수 있는 프로젝트가 없습니다. 관리자에게 `nodgate init` 명령으로 프로젝트를 만들거나 팀에 추가해 달라고 요청하세요.
chat-pick-project = 어느 프로젝트인가요? `{ $cmd }use PROJECT` 명령으로 다음 중 하나를 선택하세요: { $known }.
chat-project-closed = 이 채팅의 프로젝트에 접근할 권한이 없습니다. 관리자에게 해당 팀에 추가해 달라고 요청하세요.
use-current = 이 채팅의 프로젝트는 { $project }입니다. 모든 카드를 여기서 받거나 프로젝트를 바꾸려면 `{ $cmd }use PROJECT` 명령으로 다음 중 하나를 선택하세요: { $known }.
use-done = 이제 이 채팅의 프로젝트는 { $project }이며, 모든 작업의 카드를 여기서 받습니다.

command-unknown = `{ $name }` 명령은 없습니다. 혹시 `{ $cmd }{ $nearest }` 명령인가요? `{ $cmd }help` 명령으로 전체 목록을 볼 수 있습니다.
command-misused = { $syntax } 형식으로 입력하세요.
help-opening = 원하는 일을 알려 주시면 확인하실 수 있도록 계획을 제안합니다. 그룹에서는 저를 멘션하거나 제 메시지에 답장하세요.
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

menu-plan = 계획 요청 또는 대기 중인 계획 보기
menu-dispatch = 계획 없이 작업 시작
menu-run = 대기 중인 계획 실행 또는 일시 중지 해제
menu-task = 대기 중인 계획 수정 또는 새로 만들기
menu-handoff = 이 대화 전체로 작업 하나 시작
menu-revert = 병합된 작업 되돌리기
menu-pause = 새 작업을 멈추고 실행 중인 작업은 계속
menu-stop = 실행 중이거나 대기열에 있는 작업 취소
menu-accept = 프로젝트 요약 또는 작업의 알려진 실패 수락
menu-close = 프로젝트 닫기
menu-reopen = 프로젝트를 계획 단계로 되돌리기
menu-scope = 이 대화의 범위 선택
menu-responder = 여기서 답할 에이전트나 모델 선택
menu-status = 미완료 작업 보기
menu-inbox = 결정 대기 항목 보기
menu-jobs = 최근 작업 목록 보기
menu-note = 작업의 이후 단계에 메모 남기기
menu-job = 작업 카드 보기
menu-diff = 작업 패치 받기
menu-approve = 작업 승인
menu-reject = 사유와 함께 작업 반려
menu-retry = 중지된 작업 재시도
menu-raise = 중지된 작업의 예산 증액
menu-cancel = 작업 취소
menu-usage = 예산과 사용액 보기
menu-use = 이 채팅의 프로젝트 선택
menu-new = 새 대화 시작
menu-language = 이 채팅의 언어 선택
menu-pair = 코드로 이 계정 페어링 또는 다른 계정용 코드 받기
menu-link = 브라우저 로그인 링크 받기
menu-checkpoints = 감사 로그 체크포인트를 매일 여기에 게시
menu-help = 명령 목록 보기

status-idle = { $project } ({ $state }): 실행 중이거나 대기 중인 작업이 없습니다.
status-busy = { $project } ({ $state }): 미완료 작업
project-state =
    { $state ->
        [planning] 🔵 계획 중
        [ready] 🟡 준비됨
        [running] 🟢 실행 중
        [paused] ⏸️ 일시 중지
        [maintenance] 🟠 유지 보수
       *[closed] ⚫ 닫힘
    }
order-done =
    { $project }: { $state }. { $order ->
        [pause] 실행 중인 작업은 끝까지 진행되고, 나머지는 `{ $cmd }run` 전까지 시작하지 않습니다.
        [stop] 실행 중이거나 대기열에 있던 작업을 취소했습니다. 브랜치는 남습니다.
        [accept] 결과를 수락했습니다.
        [close] `{ $cmd }reopen`으로 다시 열 수 있습니다.
       *[other] 다시 작업을 받습니다.
    }
list-more = 더 있습니다. `nodgate jobs` 명령으로 모두 볼 수 있습니다.
jobs-heading =
    { $count ->
        [0] { $project }에는 아직 작업이 없습니다. 원하는 일을 알려 주세요.
       *[other] { $project }: 최근 작업
    }
job-line = #{ $job } { $title } · { $state } · { $cost }
usage-line = { $name } · { $cost } · { $requests }회 · { $precision }
usage-precision =
    { $precision ->
        [metered] 실측
        [estimated] 추정
        [orphaned] 예약액으로 계산
        [unmetered] 측정 안 됨
       *[other] 자체 보고
    }
usage-heading = { $project }의 { $month } 지출은 { $cost }입니다.
usage-more = 더 있습니다. `{ $cmd }usage csv`로 모두 받을 수 있습니다.
usage-how = 이번 달 내역은 `day`, `job`, `agent`, `person`, `model`, `csv`를 덧붙이세요. `{ $cmd }usage scores`로 에이전트를 비교할 수 있습니다.
usage-caption = { $project }의 이번 달 지출
score-heading =
    { $count ->
        [0] { $project }에는 아직 끝난 작업이 없습니다.
       *[other] { $project }에서 에이전트의 성적:
    }
score-line = { $agent } · { $jobs }개 중 { $percent }% 한 번에 통과 · { $merged }개 병합, 개당 { $cost }
usage-none = { $project }에는 아직 예산이 없습니다. 관리자가 `nodgate grant add RESOURCE project:{ $project }` 명령으로 설정할 수 있습니다.
inbox-heading =
    { $count ->
        [0] 결정할 항목이 없습니다.
       *[other] 결정할 항목이 { $count }건 있습니다{ $more ->
            [0] :
           *[other] . 가장 오래된 { $shown }건입니다:
        }
    }
new-done = 새 대화를 시작했습니다. 작업에는 영향이 없습니다.
decided =
    { $choice ->
        [approve] #{ $job } 작업을 승인했습니다.
        [reject] #{ $job } 작업을 사유와 함께 반려했습니다.
        [retry] #{ $job } 작업을 재개했습니다.
        [raise] #{ $job } 작업의 예산을 증액하고 재개했습니다.
       *[cancel] #{ $job } 작업을 취소했습니다.
    }
answer-too-early = 현재 질문이 나오기 전에 보낸 메시지라서 반영되지 않습니다. 카드를 확인한 뒤 다시 보내세요.
note-too-late = #{ $job } 작업은 이미 끝나서 메모가 전달되지 않습니다. 새 작업을 시작하세요.
offer-follow-up = #{ $job }은(는) 끝났습니다. #{ $job }의 내용을 이어받은 새 작업으로 처리하거나, `{ $cmd }dispatch TEXT`로 새로 시작할 수 있습니다.
follow-up-exists = 그 메모는 이미 #{ $job }(으)로 후속 처리되었습니다.
note-taken =
    { $status ->
        [waiting] #{ $job }에 메모했습니다. 승인 대기 중이므로 반려해야만 에이전트가 보게 됩니다.
        [blocked] #{ $job }에 메모했습니다. 작업이 재개되면 에이전트가 보게 됩니다.
       *[other] #{ $job }에 메모했습니다. 작업 중인 에이전트에는 바로, 이후 모든 단계에도 전달됩니다.
    }
answer-taken = #{ $job }의 에이전트에 답변을 전달했습니다.

no-planner = { $project }에는 플래너가 없습니다. `{ $cmd }dispatch TEXT` 명령을 사용하거나 관리자에게 `nodgate role-assign { $project } AGENT planner` 실행을 요청하세요.
planner-busy = 이 채팅에 플래너가 아직 답하지 않은 메시지가 { $count }개 있습니다. 답변이 끝나면 다시 보내세요.
planner-failed = 답변하지 못했습니다. { $why }
planner-silent = 모델이 빈 응답을 보냈습니다. 다시 시도하거나 다르게 표현해 보세요.
planner-bad-plan = 에이전트가 남긴 계획을 사용할 수 없습니다: { $cause }
planner-attachment = 해당 파일을 빼거나 제가 읽을 수 있는 파일로 바꿔서 메시지를 다시 보내세요.
plan-none = 대기 중인 계획이 없습니다. 원하는 일을 말하거나 `{ $cmd }task add TEXT`로 시작하세요.
plan-unknown = 계획 { $plan }이(가) 없습니다. `nodgate plan list`로 확인하세요.
plan-size = 계획에는 태스크가 1~{ $most }개 있어야 합니다. 크면 나누고, 비우려면 폐기하세요.
plan-task-empty = 모든 태스크에는 제목과 설명이 필요합니다.
plan-after-unknown = “{ $title }”의 선행 태스크가 계획에 없습니다. `after`는 0부터 셉니다.
plan-circle = 태스크가 서로를 순환하며 기다려 “{ $title }”을(를) 시작할 수 없습니다. 의존 관계 하나를 없애세요.
plan-task-unknown = 태스크 { $task }은(는) 없습니다. 번호는 1~{ $count }입니다.
card-plan = { $project } 계획
plan-after = ({ $tasks } 이후)
plan-workflow = (워크플로 { $name })
plan-agent = (에이전트 { $name })
plan-estimate = 지난 작업 { $count }개 기준으로 약 { $cost }입니다.
ask-plan = 이 태스크 { $count }개를 실행할까요? 계획을 바꾸려면 바꿀 내용을 알려 주세요.
plan-replaced = 이 계획은 대체되었습니다.
plan-started = { $name } 님이 이 계획을 실행했습니다.
plan-running = 계획을 실행 중입니다. 진행 상황은 카드에 표시됩니다.
plan-tally =
    { $total }개 중 { $done }개 완료{ $cancelled ->
        [0] {""}
       *[other] , { $cancelled }개 취소
    } · { $cost }
card-summary = { $project }: 모든 태스크가 끝났습니다
ask-summary = { $tally }. 이 결과를 수락할까요?
summary-accepted = { $name } 님이 수락함
summary-none = { $project }에 수락할 요약이 없습니다. 작업의 알려진 실패라면 `{ $cmd }accept N`을 보내세요.
handoff-empty = 여기서는 나눈 대화가 없습니다. 스레드였다면 그곳에서 멘션하거나 `{ $cmd }dispatch TEXT`를 보내세요.
scope-is = 이 대화의 범위: { $scope }.
scope-project = 프로젝트 { $name }
scope-team = { $name } 팀의 프로젝트
scope-global = 모든 프로젝트
scope-empty = 그 범위에는 여기서 다룰 수 있는 프로젝트가 없습니다. `{ $cmd }scope team NAME`으로 소속 팀을 지정하거나 `{ $cmd }scope project`를 보내세요.
scope-too-wide = 작업은 한 프로젝트에 속합니다. 먼저 `{ $cmd }scope project`를 보내세요.
responder-is = 여기서 답하는 쪽: { $name }.
responder-usual = 프로젝트의 플래너
responder-named = `{ $name }`
responder-needs-model = { $agent }은(는) 한 프로젝트에 대해서만 답할 수 있습니다. `{ $cmd }responder RESOURCE MODEL`로 모델을 고르거나 `{ $cmd }scope project`를 보내세요.
plan-discarded = { $name } 님이 이 계획을 폐기했습니다.

choice-approve = 승인
choice-reject = 반려
choice-run = 계획 실행
choice-discard = 폐기
choice-retry = 재시도
choice-accept = 알려진 실패 수용
choice-sign_off = 수락
choice-pause = 일시 중지
choice-resume = 재개
choice-back = 이 메모와 함께 돌려보내기
choice-follow = 후속 작업 시작
retry-with = { $agent }에게 넘기기
choice-raise = 예산 증액
choice-cancel = 취소
choice-admit_operator = 운영자로 허가
choice-admit_viewer = 뷰어로 허가
choice-deny = 거부
choice-allow = 한 번 허용
choice-skip = 알아서 하게 하기
allow-host = { $host } 허용
host-allowed = 이제 { $project }의 실행이 { $host }에 접속할 수 있습니다.
choice-stop = 취소
choice-details = 자세히
choice-diff = 변경 내용
choice-output = 출력
typed-choice = `{ $cmd }{ $choice } { $job }`
typed-admit =
    { $choice ->
        [admit_operator] `{ $cmd }admit { $id } operator`
        [admit_viewer] `{ $cmd }admit { $id } viewer`
       *[deny] `{ $cmd }admit { $id } no`
    }
button-unknown = 다른 사용자를 위한 버튼이거나 더 이상 작동하지 않는 버튼입니다.
ask-reason = #{ $job } 작업을 반려하는 사유가 무엇인가요? 여기에 보내는 다음 메시지가 에이전트에게 전달됩니다.
ask-reason-dialog = #{ $job } 작업을 반려하는 사유가 무엇인가요?
reason-too-late = 사유가 반영되지 않았습니다. { $why }
attention-approval = #{ $job } 작업이 승인을 기다리고 있습니다.
attention-reminder = #{ $job } 작업이 아직 승인을 기다리고 있습니다.
attention-escalation = 관리자 알림: #{ $job } 작업이 오랫동안 승인을 기다리고 있습니다. 승인자를 찾거나 작업을 취소하세요.
attention-stop = #{ $job } 작업이 중지되어 확인이 필요합니다.
attention-pull = #{ $job }의 풀 리퀘스트를 검토할 수 있습니다.
attention-summary = 모든 태스크가 끝났습니다. 요약을 확인하세요.
diff-heading = #{ $job } ({ $commit } 기준)
diff-file = `{ $path }` +{ $added } −{ $removed }
diff-more-files = 외 { $count }개
diff-caption = #{ $job } 작업의 전체 패치(`{ $commit }` 기준)
answer-caption = 전체 답변
picture-caption = #{ $job } 작업의 이미지
diff-too-large = #{ $job } 작업의 패치가 너무 커서 보낼 수 없습니다. 변경 내용은 `{ $branch }` 브랜치에 있으며 `nodgate diff { $job }` 명령으로 볼 수 있습니다.
output-caption = #{ $job } 작업의 출력
output-gone = #{ $job } 작업은 그 뒤로 더 진행되었습니다. 출력은 실행 기록에 남아 있으며 `nodgate runs --job { $job }` 명령으로 목록을 볼 수 있습니다.

attachments-too-many = 메시지 하나에 파일을 최대 { $most }개까지 첨부할 수 있습니다. 개수를 줄이거나 저장소에 넣으세요.
attachment-unread = { $name } 파일을 읽을 수 없습니다. { $why }
attachment-too-large = 크기가 { $megabytes } MB를 넘습니다.
attachment-picture-large = 모델은 3.9 MB 이하의 이미지만 받습니다. 이미지를 자르거나 JPEG로 저장하세요.
attachment-unsupported = PNG, JPEG, GIF, WebP 이미지와 PDF, UTF-8 텍스트를 읽을 수 있습니다.
attachment-pdf-scanned = 텍스트가 없어 스캔본으로 보입니다. 각 페이지를 이미지로 보내세요.
attachment-pdf-broken = 암호화되었거나, 손상되었거나, 너무 복잡합니다. 대신 내용을 텍스트로 보내세요.
attachment-unfetched = 채팅 플랫폼에서 파일을 받지 못했습니다: { $cause }.
