# Model-made translation of en/setup.ftl.

internal-error = nodgate 내부에서 오류가 발생했습니다. 원인은 서비스 로그에서 확인할 수 있습니다.
name-invalid = 사용할 수 없는 이름입니다: “{ $name }”. 영문자, 숫자, 하이픈, 마침표, 밑줄로 { $max }자 이내로 쓰고, 영문자나 숫자로 시작하세요.
name-unknown =
    “{ $name }” { $what } 항목을 찾을 수 없습니다. { $count ->
        [0] { $how }
       *[other] 다음 중에서 선택하세요: { $known }.
    }
noun-user = 사용자
noun-team = 팀
noun-project = 프로젝트
noun-resource = 리소스
noun-agent = 에이전트
noun-template = 템플릿
how-user = `nodgate user add` 명령으로 추가하세요.
how-team = `nodgate team add` 명령으로 추가하세요.
how-project = 관리자가 `nodgate init` 명령으로 추가할 수 있습니다.
how-resource = `nodgate resource add` 명령으로 추가하세요.
how-agent = `nodgate agent add` 명령으로 추가하세요.
how-template = `nodgate template add` 명령으로 추가하세요.

role-viewer = 뷰어
role-operator = 운영자
role-admin = 관리자
role-too-low = { $needed } 역할이 필요하지만 현재 역할은 { $held }입니다. 관리자에게 문의하세요.
user-exists = { $name } 사용자가 이미 있습니다. 역할을 바꾸려면 `nodgate user set { $name } --role ROLE` 명령을 실행하세요.
owner-stays = 소유자는 삭제하거나 강등할 수 없습니다. 데이터 폴더를 열 수 있는 사람이 곧 소유자입니다.

project-exists = { $project } 프로젝트({ $repo })가 이미 있습니다. 다른 이름을 쓰거나(`init` 명령에서는 `--name` 옵션으로 지정) `nodgate project set { $project }` 명령으로 변경하세요.
project-busy = 끝나지 않은 작업({ $count })이 있어 할 수 없습니다. 먼저 끝내거나 취소하세요. `{ $cmd }jobs`로 확인할 수 있습니다.
project-paused = { $project }은(는) 일시 중지 상태입니다. 채팅에서 `run` 또는 `nodgate project resume { $project }`로 재개하세요.
project-closed = { $project }은(는) 닫혀 있습니다. 채팅에서 `reopen` 또는 `nodgate project reopen { $project }`로 여세요.
project-out-of-turn = 지금은 { $project }에 할 수 없습니다. 현재 상태: { $state }.
project-nothing-running = { $project }에 실행 중이거나 대기열에 있는 작업이 없습니다. 사람을 기다리는 작업은 `{ $cmd }cancel N`으로 취소하세요.
project-unconfirmed = 아무것도 삭제하지 않았습니다. 확인하려면 이름을 다시 입력하세요: { $project }.
project-other-kind = 폴더와 URL 사이는 바꿀 수 없습니다. 새 프로젝트로 추가하거나 `--remote`를 설정하세요.
project-clone-merge = URL로 추가한 프로젝트에는 병합할 로컬 저장소가 없습니다. `--deliver push` 또는 `--deliver pull-request`를 고르세요.
endpoint-invalid = 사용할 수 없는 엔드포인트입니다: { $cause }.
secret-ref-invalid = 사용할 수 없는 시크릿 참조입니다: { $cause }.
secret-missing = nodgate 실행 환경에서 `{ $reference }` 값이 비어 있거나 설정되지 않았습니다. 설정한 뒤 nodgate를 다시 시작하세요.
secret-malformed = `{ $reference }` 값에 공백이나 키에 쓰이지 않는 문자가 있습니다. 키만 들어 있어야 합니다.
secret-unreadable = { $path } 키 파일을 읽을 수 없습니다: { $cause }.
agent-lite-needs = lite 에이전트에는 `--resource` 및 `--model` 옵션이 필요하며 프로그램은 지정할 수 없습니다.
agent-command-needs = 이 실행기에는 프로그램이 필요합니다. 맨 뒤 `--` 다음에 적으세요.
agent-needs-access = { $executor }에는 모델로 가는 길이 하나 필요합니다: `--resource`, 또는 구독용 `--login`.
agent-needs-model = 리소스에서 실행하려면 { $executor }에 `--model`이 필요합니다.
agent-wrong-flavor = { $executor }은(는) { $resource }의 API를 지원하지 않습니다. 다음 종류의 리소스를 지정하세요: { $flavors }.
login-unsupported = { $executor }은(는) 구독 로그인으로 실행할 수 없습니다. claude-code, codex, grok만 가능합니다. `--resource`를 지정하세요.
login-not-allowed = { $agent }은(는) 구독 로그인을 직접 보유하며 예산 밖에서 실행됩니다. 관리자가 `nodgate project set { $project } --allow-logins`로 허용할 수 있습니다.
login-signed-out = 계정 { $login }이(가) 로그인되어 있지 않거나 만료되었습니다. 서비스 머신에서 `nodgate login { $login } --executor { $executor }`을 실행하세요. { $said }
mount-missing = { $path }을(를) 마운트할 수 없습니다: { $cause }. 서비스 머신에 있어야 합니다.
mount-own = 마운트 { $path }은(는) nodgate 자체의 데이터나 설정을 노출합니다. `nodgate project set { $project } --remove { $path }`로 제거하고 더 좁은 폴더를 마운트하세요.
environment-unknown = 프로젝트에 “{ $name }”(이)라는 호스트, 마운트, 변수, 서비스가 없습니다. `nodgate project set PROJECT`만 실행하면 현재 설정이 보입니다.
environment-size = 호스트, 마운트, 변수, 서비스는 각각 최대 { $most }개입니다. `--remove`로 일부를 제거하세요.
variable-invalid = 변수는 NAME=VALUE 형식으로 쓰고, 이름에는 영문자, 숫자, 밑줄만 사용하세요.
image-invalid = “{ $image }”은(는) 이미지 이름이 아닙니다. `node:22`처럼 쓰세요.
component-not-ours = nodgate는 { $name }을(를) 설치하지 않습니다. 시스템 패키지 관리자나 제작사의 설치 프로그램을 사용하세요.
component-version = 설치할 버전이 “{ $version }”입니다. `--version`으로 1.2.3처럼 지정하고 레지스트리에 접속되는지 확인하세요.
component-failed = 설치 프로그램이 실패했으며 이전 것은 그대로 남아 있습니다. 마지막 출력: { $said }
template-unattended = 이 템플릿은 누구의 승인도 받지 않고 병합합니다.
template-role-empty = { $role } 역할을 맡은 에이전트가 없어 해당 단계는 작업의 담당 에이전트가 실행합니다.
template-invalid = 템플릿이 저장되지 않았습니다: { $cause }
prompt-size = 역할 프롬프트는 최대 { $kilobytes } KB입니다. 줄여 주세요.

period-total = 총
period-daily = 일일
period-monthly = 월간
amount-usd = { $amount }
amount-tokens = { $amount } 토큰
budget-owner = { $scope }
budget-owner-on = { $scope }({ $resource })
budget-standing = { $owner }의 { $period } 예산 { $cap } 중 { $spent } 사용했습니다.
budget-spent = { $standing } 이 호출에는 잔액이 부족합니다. 관리자가 `nodgate budget set { $budget } --usd N` 또는 `--tokens N`으로 올릴 수 있습니다.
scope-invalid = “{ $scope }”(으)로는 누가 내는지 알 수 없습니다. project:ID, team:ID, user:NAME, agent:ID 또는 installation으로 쓰세요.
grant-missing = { $scope }에 { $resource } 사용 권한이 부여되지 않았습니다. 관리자가 `nodgate grant add { $resource } { $scope }` 명령으로 부여할 수 있습니다.
price-missing = { $model } 모델은 가격이 없어 비용 상한을 계산할 수 없습니다. 관리자가 `nodgate price set { $model } --input USD --output USD` 명령으로 설정할 수 있습니다.
price-for-all = 모든 모델에 같은 가격을 정하려면 `--resource`가 필요합니다.
price-not-set = 거기에는 { $model }의 가격이 설정되어 있지 않습니다. `nodgate price list`로 확인하세요.
price-table-unusable = 가격표를 쓸 수 없어 가격은 그대로입니다: { $cause }. 다시 시도하거나 `--from URL`로 사본을 지정하세요.
fallback-unfit = { $resource }은(는) 대체 리소스가 될 수 없습니다. 같은 flavor의 다른 리소스여야 합니다.
usage-by-unknown = “{ $word }”(으)로는 묶을 수 없습니다. day, project, job, agent, person, resource, model 중에서 고르세요.
date-invalid = “{ $date }”은(는) 날짜가 아닙니다. 2027-01-31처럼 연, 월, 일 순으로 쓰세요.
grant-other-period = { $scope }에는 기간이 다른 해당 권한({ $id }번)이 이미 있습니다. `nodgate budget set { $id } --period PERIOD`로 바꾸거나 `nodgate budget set { $scope } --period PERIOD`로 한도를 추가하세요.
dates-reversed = 시작일이 종료일보다 늦습니다. 서로 바꾸세요.
fallback-in-use = { $resource }의 대체 리소스이므로 flavor를 바꿀 수 없습니다. 먼저 { $resource }을(를) 바꾸세요.
sso-taken = 그 주소는 이미 { $name }(으)로 로그인합니다. 먼저 `nodgate user set { $name } --sso ''`로 해제하세요.
budget-job-spent = { $standing } 모델을 더 호출하기에는 잔액이 부족합니다. 지금까지의 작업은 유지되며, 관리자가 예산을 올릴 수 있습니다.
budget-near = ⚠️ { $standing } 80% 이상이며, 한도에 이르면 작업이 일시 중지됩니다.
budget-overrun = ⚠️ { $resource }이(가) { $model } 호출에 { $charged }을(를) 청구했습니다(최대 예상 { $held }). 전액 기록되며 `nodgate usage`에 초과 건수가 표시됩니다. 제공자가 출력 한도를 지키는지 확인하세요.
budget-empty = 예산에는 `--usd`, `--tokens`, `--max-concurrency` 중 하나가 필요하며 음수일 수 없습니다.
budget-job-period = 작업 예산은 작업 전체에 대한 것입니다. `--period`를 빼세요.
budget-other-period = 그 예산은 다른 기간의 것입니다. 이 기간의 예산은 범위를 지정해 설정하세요.
budget-unknown = 예산 또는 사용 권한 { $id }이(가) 없습니다. `nodgate budget list`로 확인하세요.
key-unknown = { $id } 키가 없습니다. `nodgate key list` 명령으로 목록을 볼 수 있습니다.
checkpoint-missing = 온전한 체크포인트가 없습니다. `checkpoint:`부터 마지막 글자까지 붙여 넣으세요.
token-days = 토큰의 유효 기간은 1~{ $most }일입니다.
token-unknown = 토큰 또는 로그인 { $id }이(가) 없습니다. `nodgate user tokens`로 확인하세요.
sign-up-closed = 가입이 닫혀 있어 초대하지 않았습니다. `nodgate user add NAME --sso ADDRESS`로 추가하세요.
too-many-attempts = 실패한 시도가 너무 많습니다. { $minutes }분 뒤에 다시 시도하세요.
host-unknown = 이 호스트 이름은 설정되어 있지 않습니다. 관리자가 [admin]에 `public_url`을 설정할 수 있습니다.
dispatch-key-reused = 그 멱등 키는 다른 요청으로 #{ $job }을(를) 시작했습니다. 새 작업에는 새 키를 쓰세요.

gateway-key-wrong = 알 수 없거나 폐기된 키이거나, 해당 실행이 종료되었습니다. 관리자가 `nodgate key add RESOURCE project:ID` 명령으로 발급할 수 있습니다.
gateway-path-unknown = 게이트웨이는 Messages, Chat Completions, Responses, Gemini의 generateContent, 임베딩과 그 토큰 계산 및 모델 목록만 제공합니다. 관리자가 리소스에 `--allow PATH`를 지정할 수 있습니다.
gateway-wrong-api = 이 키는 다른 API를 사용하는 { $resource }용입니다. 요청을 /v1/{ $path } 경로로 보내세요.
gateway-malformed = 요청을 읽을 수 없습니다: { $cause }.
gateway-model-refused = { $resource }에서는 { $model } 모델을 쓸 수 없습니다. 다음 중에서 쓰세요: { $known }.
gateway-unbounded = `{ $feature }`의 비용은 호출 전에 한정할 수 없어 거부되었습니다. 빼거나, 관리자가 리소스에 `--allow { $feature }`를 지정해야 합니다.
body-too-large = 요청이 { $megabytes } MB를 넘거나 중간에 끊겼습니다.
provider-unreachable = { $resource }에 연결할 수 없습니다: { $cause }. 실행 중인지, 엔드포인트가 올바른지 확인하세요.
provider-key-refused = 제공업체가 키({ $reference })를 거부했습니다. 키가 유효하고 이 제공업체용인지 확인하세요. 응답: { $said }
provider-models = 모델 { $count }개가 조회되었습니다.
provider-no-models = { $status } 응답을 받았지만 모델 목록이 아닙니다. 엔드포인트와 API 형식(flavor)을 확인하세요. 응답: { $said }

api-token-wrong = 토큰이 없거나, 틀렸거나, 더 이상 유효하지 않습니다. `nodgate user token NAME` 명령으로 발급한 뒤 `Authorization: Bearer TOKEN` 형식으로 보내세요(명령줄에서는 `NODGATE_TOKEN`에 설정).
api-path-unknown = API에 해당 경로가 없습니다. /api/openapi.json을 참고하세요.
api-malformed = 요청을 읽을 수 없습니다: { $cause }
