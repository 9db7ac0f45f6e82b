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
project-busy = 미완료 작업({ $count }개)이 있는 동안에는 베이스 브랜치를 바꿀 수 없습니다. 먼저 완료하거나 취소하세요.
endpoint-invalid = 사용할 수 없는 엔드포인트입니다: { $cause }.
secret-ref-invalid = 사용할 수 없는 시크릿 참조입니다: { $cause }.
secret-missing = nodgate 실행 환경에서 `{ $reference }` 값이 비어 있거나 설정되지 않았습니다. 설정한 뒤 nodgate를 다시 시작하세요.
secret-malformed = `{ $reference }` 값에 공백이나 키에 쓰이지 않는 문자가 있습니다. 키만 들어 있어야 합니다.
secret-unreadable = { $path } 키 파일을 읽을 수 없습니다: { $cause }.
agent-lite-needs = lite 에이전트에는 `--resource` 및 `--model` 옵션이 필요하며 프로그램은 지정할 수 없습니다.
agent-command-needs = command 에이전트에는 프로그램이 필요합니다. 맨 끝의 `--` 뒤에 지정하세요.
planner-not-lite = { $agent } 에이전트는 플래너가 될 수 없습니다. lite 에이전트만 가능합니다.
template-unattended = 이 템플릿은 누구의 승인도 받지 않고 병합합니다.
template-role-empty = { $role } 역할을 맡은 에이전트가 없어 해당 단계는 작업의 담당 에이전트가 실행합니다.
template-invalid = 템플릿이 저장되지 않았습니다: { $cause }

period-total = 총
period-daily = 일일
period-monthly = 월간
scope-invalid = “{ $scope }” 값으로는 비용 부담 주체를 알 수 없습니다. project:ID, team:ID, user:NAME 또는 agent:ID 형식으로 입력하세요.
grant-missing = { $scope }에 { $resource } 사용 권한이 부여되지 않았습니다. 관리자가 `nodgate grant add { $resource } { $scope }` 명령으로 부여할 수 있습니다.
price-missing = { $model } 모델은 가격이 없어 비용 상한을 계산할 수 없습니다. 관리자가 `nodgate price set { $model } --input USD --output USD` 명령으로 설정할 수 있습니다.
budget-job-spent = 이 작업은 예산 { $cap } 중 { $spent } 사용하여 모델을 더 호출하기에는 잔액이 부족합니다. 지금까지의 결과물은 보존되며, 관리자가 예산을 증액할 수 있습니다.
budget-grant-spent = { $scope }의 { $period } 예산 { $cap } 중 { $spent } 사용하여 이번 호출에는 잔액이 부족합니다. 관리자가 `nodgate grant add { $resource } { $scope } --budget-usd N` 명령으로 증액할 수 있습니다.
key-unknown = { $id } 키가 없습니다. `nodgate key list` 명령으로 목록을 볼 수 있습니다.

gateway-key-wrong = 알 수 없거나 폐기된 키이거나, 해당 실행이 종료되었습니다. 관리자가 `nodgate key add RESOURCE project:ID` 명령으로 발급할 수 있습니다.
gateway-path-unknown = 게이트웨이는 Messages, Chat Completions, Responses, Gemini의 generateContent와 그 토큰 계산 및 모델 목록만 제공합니다.
gateway-wrong-api = 이 키는 다른 API를 사용하는 { $resource }용입니다. 요청을 /v1/{ $path } 경로로 보내세요.
gateway-malformed = 요청을 읽을 수 없습니다: { $cause }.
gateway-unbounded = `{ $feature }` 기능은 호출 전에 비용 상한을 계산할 수 없어 거부되었습니다. 요청에서 제외하세요.
body-too-large = 요청이 { $megabytes } MB를 넘거나 중간에 끊겼습니다.
provider-unreachable = { $resource }에 연결할 수 없습니다: { $cause }. 실행 중인지, 엔드포인트가 올바른지 확인하세요.
provider-key-refused = 제공업체가 키({ $reference })를 거부했습니다. 키가 유효하고 이 제공업체용인지 확인하세요. 응답: { $said }
provider-models = 모델 { $count }개가 조회되었습니다.
provider-no-models = { $status } 응답을 받았지만 모델 목록이 아닙니다. 엔드포인트와 API 형식(flavor)을 확인하세요. 응답: { $said }

api-token-wrong = 토큰이 없거나, 틀렸거나, 더 이상 유효하지 않습니다. `nodgate user token NAME` 명령으로 발급한 뒤 `Authorization: Bearer TOKEN` 형식으로 보내세요(명령줄에서는 `NODGATE_TOKEN`에 설정).
api-path-unknown = API에 해당 경로가 없습니다. /api/openapi.json을 참고하세요.
api-malformed = 요청을 읽을 수 없습니다: { $cause }
