# Model-made translation of en/jobs.ftl.

card-job = #{ $job } { $title }
card-origin = { $project } · { $name }
card-cost = { $cost } / { $cap }
card-reworks = 재작업 { $count }회
card-diff = 파일 { $files }개, +{ $added } −{ $removed }
card-approved = { $name } 님이 승인함
card-approvals = { $needed }명 중 { $given }명 승인
card-approvers = 승인자: { $names }
card-not-requester = { $name } 님은 본인의 작업을 승인할 수 없음
card-refused = 🚫 샌드박스가 거부한 호스트: `{ $hosts }`
card-how-to-allow = 관리자는 `nodgate project set { $project } --host { $host }`로 허용할 수 있습니다
tests-counted =
    { $count ->
        [0] 테스트 명령은 성공했으나 실행된 테스트 없음
       *[other] 테스트 { $count }개 통과
    }
tests-passed = 테스트 통과
tests-flaky = { $result }, 단 재실행에서만 통과(불안정)
metric-met = { $stage }: 측정값 { $value }
base-fails = 기준 커밋도 이 게이트에서 실패합니다.
base-fails-otherwise = ⚠️ 기준 커밋도 이 게이트에서 실패하지만 출력이 달라, 이 작업이 다른 것도 망가뜨렸을 수 있습니다. 전체 출력에 둘 다 있습니다.
base-passes = 기준 커밋은 이 게이트를 통과합니다.
checks-changed = ⚠️ 이 작업은 기존 검사를 변경합니다: `{ $files }`
known-failure = ⚠️ { $stage }의 게이트는 실패했지만 알려진 실패로 수용되었습니다.
tests-none = 실행된 테스트 없음
agent-said = 에이전트 답변: “{ $words }”
review-said = 리뷰: “{ $words }”
review-passed = 리뷰 통과
review-earlier = 이전 커밋 `{ $commit }`에서 리뷰됨

job-status =
    { $status ->
        [queued] 실행 대기
        [running] 실행 중
        [waiting] 승인 대기
        [blocked] 중지
        [done] 완료
       *[cancelled] 취소
    }
doing-start = 실행 대기
doing-queued = 빈 슬롯 대기 중
doing-after = { $jobs } 완료 후 시작
doing-stage = { $stage } 진행 중
doing-fix = { $agent }이(가) { $stage }에서 처리 중
doing-stage-short = { $stage } 단계
doing-activity = { $agent }: `{ $what }`
doing-question = { $agent }이(가) 답변을 기다립니다: `{ $words }`
doing-tests = 테스트 실행 중
doing-asking = 승인 대기 중
doing-merge = 병합 중
doing-offered = 풀 리퀘스트 병합 대기 중
pull-number = 풀 리퀘스트 { $number }
pull-checks-running = 검사가 아직 끝나지 않음
pull-checks-passed = 검사 통과
pull-body = nodgate가 작업 { $job }을(를) 위해 열었습니다. 실패한 검사와 푸시 권한이 있는 사람의 리뷰 댓글은 에이전트에게 전달됩니다.

    { $details }
done-merged = `{ $commit }` 커밋으로 병합됨
done-on-branch = 완료되었습니다. 결과물은 `{ $branch }` 브랜치에 있습니다.
done-unchanged = 완료되었습니다. 변경 내용이 없어 반영할 것이 없습니다.
cancelled = 취소되었습니다.
cancelled-on-branch = 취소되었습니다. 지금까지의 결과물은 `{ $branch }` 브랜치에 있습니다.
cancelled-pull = 풀 리퀘스트와 함께 취소됨. 작업 내용은 `{ $branch }` 브랜치에 있습니다.

ask-merge = `{ $commit }` 커밋을 { $branch }에 병합할까요?
ask-push = `{ $commit }`을(를) 원격의 { $branch }에 푸시할까요?
ask-pull = `{ $commit }`을(를) { $branch }에 보내는 풀 리퀘스트를 열까요?
ask-pull-again = 풀 리퀘스트를 `{ $commit }`(으)로 갱신할까요?
ask-stage = `{ $commit }` 기준으로 { $stage } 단계를 승인할까요?
ask-vouch = `{ $commit }`에서 변경된 검사를 승인할까요?
ask-close = 이 작업은 아무것도 변경하지 않았습니다. 닫을까요?
ask-question = #{ $job }: { $agent }의 질문: { $words }
ask-permission = #{ $job }: { $agent }이(가) 권한을 요청합니다: `{ $words }`
question-how = 직접 답하려면 이 메시지에 답장하거나 `{ $cmd }note #{ $job } TEXT`를 보내세요.
question-answered =
    { $choice ->
        [answer] { $name }의 답변: { $words }
        [allow] { $name }이(가) 한 번 허용함
        [deny] { $name }이(가) 거부함
       *[skip] { $name }이(가) 에이전트에 맡겼습니다.
    }
question-withdrawn = 에이전트가 더 이상 이 답변을 기다리지 않습니다.

failure-tests = 테스트가 실패했습니다
failure-metric = 측정값이 기준에 미치지 못했습니다
failure-guard = 검사를 바꾸거나 건너뛰었기 때문에 게이트를 통과했습니다
failure-setup = 테스트 명령을 실행하지 못했습니다(환경 설정 문제)
failure-review = 리뷰어가 수정을 요청했습니다
failure-rejected = { $name } 님이 반려했습니다
failure-conflict = 변경 내용이 베이스 브랜치와 충돌합니다
failure-checks = 풀 리퀘스트 검사 실패
failure-comments = { $name } 님의 리뷰 댓글
fixing = { $what }. 재작업 중입니다:
fixing-cycle = { $what }. 재작업 중입니다(최대 { $most }회 중 { $cycle }회째):
stop-cycles =
    { $what }. { $count ->
        [0] 이 단계는 재작업을 허용하지 않습니다
       *[other] { $count }회 재작업한 뒤에도 마찬가지입니다
    }. 재시도하면 다시 재작업으로 돌려보냅니다.
stop-setup = 테스트 명령을 여전히 실행할 수 없습니다. 필요한 호스트를 허용하거나, 빠진 것을 서비스 머신에 설치하거나, `nodgate project set`으로 테스트 또는 준비 명령을 고친 뒤 다시 시도하세요.
stop-paused = 일시 중지됨. { $why } 그 후 작업이 저절로 이어지며, 다시 시도를 누르면 지금 시도합니다.
stop-outage = { $why } 작업은 { $time }에 저절로 다시 시도하며, 다시 시도를 누르면 지금 시도합니다.
agent-resting = { $agent }은(는) { $time }까지 속도 한도, 사용량 한도 또는 장애 상태입니다(“{ $said }”).
stop-leaked = { $agent }이(가) 로그인 정보를 파일에 써서 이번 실행의 내용은 커밋되지 않았습니다. 다시 시도하면 마지막 커밋부터 시작합니다.
stop-blocked = { $what }. 이 단계는 중지하고 사람의 결정을 기다립니다. 재시도하면 재작업으로 돌려보냅니다.
stop-no-writer = { $what }. 파일을 변경할 수 있는 이전 단계가 없습니다. 재시도하면 이 단계를 다시 실행합니다.
stop-attachment = { $problem } 재시도하면 해당 파일 없이 작업을 실행합니다.
stop-dependency = 이 작업이 의존하는 #{ $job } 작업이 취소되었습니다. 재시도하면 해당 작업 없이 실행합니다.
stop-exited = { $agent } 에이전트가 종료되었습니다(종료 코드 { $status }).
stop-failed = { $agent } 에이전트가 완료하지 못했습니다. { $cause }
stop-key-refused = 제공자가 { $resource }의 키를 거부했습니다: { $said } 관리자가 `nodgate resource test { $resource }`로 확인한 뒤 다시 시도하세요.
stop-deadline = { $agent } 에이전트가 제한 시간 { $seconds }초에 도달해 중지되었습니다. 지금까지의 결과물은 보존됩니다.
stop-no-verdict = { $agent } 에이전트의 리뷰 끝에 `VERDICT: PASS` 또는 `VERDICT: FAIL` 판정이 없습니다. 판정이 없으면 통과로 보지 않습니다.

job-unknown = #{ $job } 작업이 없습니다. `{ $cmd }jobs` 명령으로 목록을 볼 수 있습니다.
run-unknown = { $run } 실행 기록이 없습니다. `nodgate runs` 명령으로 목록을 볼 수 있습니다.
job-out-of-turn = #{ $job } 작업은 { $status } 상태이므로 지금은 해당 요청을 처리할 수 없습니다.
job-not-asking =
    #{ $job } 작업은 { $status } 상태이므로 { $choice ->
        [raise] 증액할 작업 예산이 없습니다
       *[other] { $choice } 대상이 없습니다
    }. 필요한 조치는 `{ $cmd }job { $job }` 명령으로 확인하세요.
brief-size = 작업에는 할 일에 대한 설명(최대 { $megabytes } MB)이 필요합니다.
note-size = 메모나 사유는 최대 { $kilobytes } KB입니다. 더 짧게 보내세요.
diff-empty = #{ $job } 작업에는 아직 변경 내용이 없습니다.
revert-unmerged = #{ $job }은(는) { $status } 상태이고 병합한 것이 없어 되돌릴 수 없습니다.
revert-exists = #{ $other }이(가) 이미 #{ $job }을(를) 되돌리고 있습니다.
revert-gone = `{ $commit }`이(가) 더 이상 { $branch } 기록에 없습니다. 이 작업을 취소하고 되돌릴 내용을 적어 새로 요청하세요.
reject-needs-reason = 에이전트가 수정할 수 있도록 사유를 적어 주세요: `{ $cmd }reject { $job } REASON`.
answer-needs-words = 답변에는 내용이 필요합니다: `{ $cmd }note { $job } TEXT`.
no-engineer = { $project }에는 엔지니어가 없습니다. 관리자가 `nodgate role-assign { $project } AGENT engineer` 명령으로 지정할 수 있습니다.
no-test-command = { $stage } 단계는 테스트를 실행하지만 { $project }에는 테스트 명령이 없습니다. 관리자가 `nodgate project set { $project } --test COMMAND` 명령으로 설정할 수 있습니다.
approval-named = 다음 사용자만 응답할 수 있습니다: { $names }.
approval-own = 본인이 요청한 작업이므로 다른 사람이 승인해야 합니다.
approval-twice = 이미 승인하셨습니다. 다른 사람의 승인도 필요합니다.
approval-impossible = { $stage } 단계에는 { $needed }명의 승인이 필요하지만 승인할 수 있는 사람은 { $able }명입니다. 관리자가 승인자를 운영자로 추가하거나 템플릿을 변경할 수 있습니다.
decision-unknown = 해당 결정 항목이 없습니다. `{ $cmd }inbox` 명령으로 대기 중인 항목을 볼 수 있습니다.
decision-stale = 계획이나 작업이 이미 진행되어 더 이상 유효하지 않습니다.
decision-already =
    { $name } 님이 이미 { $choice ->
        [approve] 승인했습니다
        [reject] 반려했습니다
        [run] 실행했습니다
        [discard] 폐기했습니다
        [retry] 재시도했습니다
        [raise] 예산을 증액했습니다
        [admit_operator] 응답했습니다
        [admit_viewer] 응답했습니다
        [deny] 응답했습니다
        [allow] 응답했습니다
        [answer] 응답했습니다
        [skip] 응답했습니다
        [sign_off] 응답했습니다
        [accept] 응답했습니다
       *[cancel] 취소했습니다
    }.
decision-other-options = 이 질문에는 선택할 수 없는 답입니다. 선택지: { $options }.
decision-other-commit = #{ $job } 작업은 현재 `{ $wanted }` 커밋이 아닌 `{ $commit }` 커밋에 있습니다. `nodgate diff { $job }` 명령으로 다시 확인하세요.

repo-missing = { $path }에 git 저장소가 없습니다. 저장소가 있는 폴더를 지정하거나 `git init` 명령으로 만드세요.
repo-empty = { $path }의 저장소에 커밋이 없습니다. 먼저 커밋하세요: `git add . && git commit -m "Begin"`.
repo-not-sha = 해당 저장소는 nodgate가 읽을 수 없는 SHA-256 객체 이름을 사용합니다. SHA-1 저장소를 사용하세요.
repo-partial = 해당 저장소는 부분 클론이어서 작업에 필요한 파일이 빠져 있습니다. `--filter` 옵션 없이 다시 클론하세요.
repo-unreadable = { $path }의 저장소를 읽을 수 없습니다: { $cause }
repo-unwritable = 프로젝트 저장소를 업데이트하지 못했습니다: { $cause }. 다른 git 명령이 실행 중이면 끝난 뒤 재시도하세요.
branch-missing = { $path }의 저장소에 `{ $branch }` 브랜치가 없습니다. 브랜치를 만들거나 `--branch` 옵션으로 다른 브랜치를 지정하세요.
submodule-unreachable = 서브모듈 { $path }이(가) 가리키는 커밋을 가져올 수 없습니다: { $cause }. 프로젝트 저장소에서 `git submodule update --init --recursive`를 실행한 뒤 다시 시도하세요.
branch-diverged = 브랜치 `{ $branch }`에 이 작업이 만들지 않은 커밋이 있으며 덮어쓰지 않습니다. 다시 시도하면 그 커밋을 받아들여 게이트를 실행합니다. 작업의 최근 변경과 충돌하면 먼저 다른 브랜치로 옮기세요.
git-missing = git을 시작하지 못했습니다: { $cause }. 서비스가 실행되는 머신에 설치한 뒤 재시도하세요.
remote-invalid = git 원격 주소가 아닙니다. `git clone`처럼 https://HOST/PATH 또는 git@HOST:PATH로 쓰세요.
remote-has-credential = 주소에서 이름과 토큰을 빼고 `--token-ref env:NAME`을 지정하세요.
remote-none = 원격 저장소가 필요하지만 없습니다. 관리자가 `nodgate project set PROJECT --remote URL`로 설정할 수 있습니다.
remote-empty = { $url }에 기본 브랜치가 없습니다. 첫 커밋을 푸시하거나 `--branch`로 지정하세요.
remote-unreachable = { $url }에 연결할 수 없습니다: { $cause }.
remote-denied = { $url }에 유효한 토큰이 필요합니다. 관리자가 `nodgate project add` 또는 `set`에 `--token-ref env:NAME`을 지정할 수 있습니다.
remote-refused = { $url }이(가) 거부했습니다: { $cause }. 주소, 브랜치, 토큰이나 SSH 키의 권한을 확인하세요.
remote-rejected = { $url }이(가) 푸시를 거부했습니다: { $cause }. 보호된 브랜치라면 관리자가 `nodgate project set PROJECT --deliver pull-request`를 실행한 뒤 다시 시도하세요.
forge-none = 풀 리퀘스트에는 토큰과 포지 종류가 필요합니다. 관리자가 `nodgate project add` 또는 `set`에 `--token-ref env:NAME`과 `--forge github` 또는 `--forge gitlab`을 지정할 수 있습니다.
forge-limited = { $host }의 요청 한도에 도달해 잠시 기다립니다.
forge-refused = { $host }의 응답 { $status }: `{ $said }`. 토큰이 유효하고 docs/delivery.md에 적힌 권한이 있는지 확인하세요.
forge-garbled = { $host }의 응답을 읽을 수 없습니다: { $cause }. 프로젝트의 `--forge`를 확인하세요.
changes-invalid = 에이전트의 변경 내용을 커밋할 수 없습니다: { $cause }.
changes-filtered = 에이전트가 git 필터 `{ $filter }` 적용 대상인 { $path } 파일을 변경했습니다. nodgate는 필터를 실행하지 않으므로 에이전트의 변경 내용은 하나도 커밋되지 않았습니다. 이런 파일은 변경하지 말라는 메모와 함께 재시도하세요.
checkout-index = 프로젝트 작업 트리의 인덱스를 읽을 수 없습니다: { $cause }. 분할 인덱스나 스파스 인덱스라면 해당 작업 트리에서 `git update-index --no-split-index` 또는 `git sparse-checkout reapply --no-sparse-index` 명령을 실행한 뒤 재시도하세요.
checkout-busy = 프로젝트의 작업 트리에서 `{ $branch }` 브랜치의 병합 또는 리베이스가 진행 중입니다. 완료하거나 중단한 뒤 재시도하세요.
checkout-in-the-way = 프로젝트의 작업 트리에서 커밋되지 않은 파일 { $count }개를 덮어쓰게 됩니다: { $files }. 커밋 또는 stash하거나 다른 곳으로 옮긴 뒤 재시도하세요.

sandbox-missing = bubblewrap이 설치되어 있지 않아 작업을 실행할 수 없습니다. 서비스가 실행되는 머신에 설치하세요: `sudo apt install bubblewrap` 또는 `sudo dnf install bubblewrap`.
sandbox-forbidden = 이 머신에서는 bubblewrap이 네임스페이스를 만들 수 없어(`{ $said }`) 작업을 실행할 수 없습니다. 비특권 사용자 네임스페이스를 허용하세요. Ubuntu, Debian, 컨테이너에서의 절차는 docs/sandbox.md에 있습니다.
sandbox-broken = 샌드박스가 시작되지 않아 작업을 실행할 수 없습니다: `{ $said }`. 요구 사항은 docs/sandbox.md에 있습니다.
sandbox-needs-linux = 로컬 샌드박스에는 Linux가 필요합니다. 여기서는 `isolation: container`를 사용하세요.
container-no-engine = 컨테이너에는 Podman이나 Docker가 필요하지만 서비스 머신에 둘 다 없습니다. 하나를 설치하거나 [jobs]의 `container_engine`을 설정하세요.
container-no-runner = 컨테이너에는 정적 러너가 필요하지만 { $path }에 없습니다. `make runner`로 빌드하거나 [jobs]의 `runner`를 설정하세요.
container-no-image = 기본 이미지가 아직 빌드되지 않았습니다. 관리자가 `nodgate components install image`를 실행하거나 `nodgate project set PROJECT --image IMAGE`로 지정할 수 있습니다.
container-broken = 컨테이너가 실행되지 않았습니다: `{ $said }`. 필요한 것은 docs/containers.md에 있습니다.
run-vanished = 샌드박스가 결과 없이 종료되었습니다. 메모리 부족으로 강제 종료되었을 수 있습니다. { $said }
run-garbled = 샌드박스의 보고를 읽지 못했습니다: { $cause }.
run-broke = 워크스페이스를 처리하지 못했습니다: { $cause }.
run-no-program = 샌드박스에서 `{ $program }` 프로그램을 시작할 수 없습니다: { $cause }. /usr 아래, 알려진 툴체인 또는 저장소 안에 있어야 합니다.
run-too-large = 변경 내용이 파일 { $files }개 또는 { $megabytes } MB를 넘습니다. 빌드 산출물이라면 `.gitignore`에 추가하세요.
run-too-many = 프로세스와 스레드가 동시에 { $count }개를 넘었습니다. 이 한도는 [jobs]의 `max_processes`로 정합니다.
run-out-of-memory = /tmp의 파일을 포함해 { $megabytes } MB가 넘는 메모리를 썼습니다. 이 한도는 [jobs]의 `max_memory_mb`로 정합니다.
run-submodule = 다른 저장소인 서브모듈 { $path }을(를) 바꿨기 때문에 그 부분은 보존되지 않았습니다. 건드리지 말라는 메모와 함께 다시 시도하세요.
agent-not-installed = `{ $program }`이(가) 샌드박스에서 보이는 곳에 설치되어 있지 않습니다. 관리자가 `nodgate components install`로 설치할 수 있습니다.
acp-said = 에이전트의 응답: { $said }
acp-stopped = `{ $reason }` 때문에 턴을 일찍 끝냈습니다.
acp-out-of-calls = 구독 계정 실행의 한도인 도구 호출 { $count }회 후에도 끝나지 않았습니다. 지금까지의 작업은 보존됩니다.
lite-missteps = { $model } 모델이 잘못된 도구 호출을 { $count }회 연속으로 했습니다. 이 일을 하기에 모델이 너무 작거나 서버가 도구를 지원하지 않을 수 있습니다.
lite-out-of-steps = 모델이 { $count }스텝 안에 완료하지 못했습니다.
lite-unreadable = 모델의 응답이 리소스의 API 형식(flavor)과 맞지 않습니다: { $said }
lite-key-refused = 제공업체가 키를 거부했습니다: { $said } 관리자가 `nodgate resource test` 명령으로 확인할 수 있습니다.
model-refused = 모델 호출이 실패했습니다(상태 코드 { $status }): { $said }
