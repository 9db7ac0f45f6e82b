# People, the catalog, money, the gateway and the API.

internal-error = Something went wrong inside nodgate. The service's log has the cause.
name-invalid = “{ $name }” cannot be a name. Use up to { $max } letters, digits, dashes, dots or underscores, and start with a letter or digit.
name-unknown =
    There is no { $what } “{ $name }”. { $count ->
        [0] { $how }
       *[other] Choose from: { $known }.
    }
noun-user = user
noun-team = team
noun-project = project
noun-resource = resource
noun-agent = agent
noun-template = template
how-user = Add one with `nodgate user add`.
how-team = Add one with `nodgate team add`.
how-project = An admin can add one with `nodgate init`.
how-resource = Add one with `nodgate resource add`.
how-agent = Add one with `nodgate agent add`.
how-template = Add one with `nodgate template add`.

## People

role-viewer = viewer
role-operator = operator
role-admin = admin
role-too-low = That needs the { $needed } role, and you have the { $held } role. Ask an admin.
user-exists = There is already a user { $name }. To change their role, run `nodgate user set { $name } --role ROLE`.
owner-stays = The owner cannot be removed or demoted: it is whoever can open the data folder.

## The catalog

project-exists = There is already a project { $project }, for { $repo }. Choose another name (for `init`, with `--name`), or change it with `nodgate project set { $project }`.
project-busy = That cannot be done while jobs are unfinished ({ $count }). Finish or cancel them first: `{ $cmd }jobs` lists them.
project-paused = { $project } is paused, so no job starts. Resume it with `run` in chat, or `nodgate project resume { $project }`.
project-closed = { $project } is closed. Open it with `reopen` in chat, or `nodgate project reopen { $project }`.
project-out-of-turn = That cannot be done to { $project } now. Its state is { $state }.
project-nothing-running = { $project } has no running or queued job to stop. Cancel one that waits with `{ $cmd }cancel N`.
project-unconfirmed = Nothing was deleted. To confirm, give the name again: { $project }.
project-other-kind = A project cannot change between a folder and a URL. Add it as a new project, or set its `--remote`.
project-clone-merge = A project that is added by URL has no repository here to merge into. Choose `--deliver push` or `--deliver pull-request`.
endpoint-invalid = That endpoint cannot be used: { $cause }.
secret-ref-invalid = That secret reference cannot be used: { $cause }.
secret-missing = `{ $reference }` is empty or not set where nodgate runs. Set it, and start nodgate again.
secret-malformed = `{ $reference }` holds spaces or characters that no key has. It should hold the key and nothing else.
secret-unreadable = The key file { $path } cannot be read: { $cause }.
agent-lite-needs = A lite agent needs `--resource` and `--model`, and takes no program.
agent-command-needs = That executor needs a program. Put it last, after `--`.
agent-needs-access = { $executor } needs one way to its model: `--resource`, or `--login` for a subscription.
agent-needs-model = On a resource, { $executor } needs `--model`.
agent-wrong-flavor = { $executor } cannot speak the API of { $resource }. Give it a resource of one of these flavors: { $flavors }.
login-unsupported = { $executor } cannot run on a subscription login: only claude-code, codex and grok can. Give it a `--resource`.
login-not-allowed = { $agent } runs on a subscription login, which it would hold, outside any budget. An admin can allow that with `nodgate project set { $project } --allow-logins`.
login-signed-out = The account { $login } is not signed in, or its login has expired. On the service’s machine, run `nodgate login { $login } --executor { $executor }`. { $said }
mount-missing = { $path } cannot be mounted: { $cause }. It must exist on the service’s machine.
mount-own = The mount { $path } would show nodgate’s own data or settings. Take it away with `nodgate project set { $project } --remove { $path }`, and mount a narrower folder.
environment-unknown = The project has no host, mount, variable or service “{ $name }”. `nodgate project set PROJECT` alone shows what it has.
environment-size = A project can have at most { $most } each of hosts, mounts, variables and services. Take some away with `--remove`.
variable-invalid = Write a variable as NAME=VALUE, with only letters, digits and underscores in its name.
image-invalid = “{ $image }” is no image’s name. Write one such as `node:22`.
component-not-ours = nodgate does not install { $name }. Use your system’s package manager, or its maker’s installer.
component-version = The version to install is “{ $version }”. Name one with `--version`, as in 1.2.3, and check that the registry can be reached.
component-failed = The installer failed, and what was there before is kept. It ended: { $said }
template-unattended = It merges without anyone’s approval.
template-role-empty = No agent has the role { $role }, so the job’s own agent will run that stage.
template-invalid = The template was not saved: { $cause }
prompt-size = A role’s prompt can have at most { $kilobytes } KB. Shorten it.

## Money

period-total = total
period-daily = daily
period-monthly = monthly
amount-usd = { $amount }
amount-tokens = { $amount } tokens
budget-owner = { $scope }
budget-owner-on = { $scope }, on { $resource },
budget-standing = { $owner } has spent { $spent } of its { $period } budget of { $cap }.
budget-spent = { $standing } That leaves too little for this call. An admin can raise it: `nodgate budget set { $budget } --usd N`, or `--tokens N`.
scope-invalid = “{ $scope }” does not say who pays. Write project:ID, team:ID, user:NAME, agent:ID or installation.
grant-missing = { $resource } has not been granted to { $scope }. An admin can run `nodgate grant add { $resource } { $scope }`.
price-missing = The model { $model } has no price, so its cost cannot be bounded. An admin can run `nodgate price set { $model } --input USD --output USD`.
price-for-all = One price for every model needs `--resource`, or no model would ever be refused for lack of one.
price-not-set = No price has been set for { $model } there. `nodgate price list` shows those that have.
price-table-unusable = The prices are unchanged, as the table could not be used: { $cause }. Try again, or name a copy with `--from URL`.
fallback-unfit = { $resource } cannot be the fallback. It must be another resource of the same flavor.
usage-by-unknown = Usage cannot be grouped by “{ $word }”. Choose from day, project, job, agent, person, resource and model.
date-invalid = “{ $date }” is no date. Write the year, the month and the day, as in 2027-01-31.
grant-other-period = { $scope } already has that grant, number { $id }, with another period. Change it with `nodgate budget set { $id } --period PERIOD`, or add a limit beside it with `nodgate budget set { $scope } --period PERIOD`.
dates-reversed = The first day is after the last. Swap them.
fallback-in-use = { $resource } falls back to it, so it must keep its flavor. Change { $resource } first.
sso-taken = That address already signs in as { $name }. Free it first with `nodgate user set { $name } --sso ''`.
budget-job-spent = { $standing } That leaves too little for another model call. Its work so far is kept, and an admin can raise the budget.
budget-near = ⚠️ { $standing } That is 80% or more, and work pauses at the cap.
budget-overrun = ⚠️ { $resource } billed { $charged } for a call to { $model } whose worst case was { $held }. All of it is recorded, and `nodgate usage` counts such overruns. Check that the provider keeps to output limits.
budget-empty = A budget needs `--usd`, `--tokens` or `--max-concurrency`, and none can be negative.
budget-job-period = A job’s budget is for the whole job. Leave out `--period`.
budget-other-period = That budget is for another period. Name its scope to set one for this period too.
budget-unknown = There is no budget or grant { $id }. `nodgate budget list` shows them.
key-unknown = There is no key { $id }. `nodgate key list` lists them.
checkpoint-missing = That text has no whole checkpoint. Paste all of one, from `checkpoint:` to its last letter.
token-days = A token lasts from 1 to { $most } days.
token-unknown = You have no token or sign-in { $id }. `nodgate user tokens` lists them.
sign-up-closed = Sign-up is closed, so nobody was invited. Add them with `nodgate user add NAME --sso ADDRESS`.
too-many-attempts = There have been too many failed attempts. Try again in { $minutes } minutes.
host-unknown = nodgate is not set up for this host name. An admin can set `public_url` under [admin].
dispatch-key-reused = That idempotency key started #{ $job }, with another request. Use a new key for a new job.

## The gateway

gateway-key-wrong = That key is unknown or revoked, or its run has ended. An admin can make one with `nodgate key add RESOURCE project:ID`.
gateway-path-unknown = The gateway serves only Messages, Chat Completions, Responses, Gemini’s generateContent and embeddings, with their token counts and lists of models. An admin can give the resource `--allow PATH`.
gateway-wrong-api = This key is for { $resource }, which speaks another API. Send the request to /v1/{ $path }.
gateway-malformed = The request cannot be read: { $cause }.
gateway-model-refused = { $resource } does not allow the model { $model }. Use one of: { $known }.
gateway-unbounded = The cost of `{ $feature }` cannot be bounded before the call, so it is refused. Leave it out, or have an admin give the resource `--allow { $feature }`.
body-too-large = The request is larger than { $megabytes } MB, or was cut off.
provider-unreachable = { $resource } cannot be reached: { $cause }. Check that it is running and that its endpoint is right.
provider-key-refused = The provider refused the key ({ $reference }). Check that it is current and is for this provider. It said: { $said }
provider-models =
    It lists { $count ->
        [one] 1 model
       *[other] { $count } models
    }.
provider-no-models = It answered { $status }, but not with a list of models. Check the endpoint and the flavor. It said: { $said }

## The API

api-token-wrong = That token is missing, wrong or no longer valid. Make one with `nodgate user token NAME`, and send it as `Authorization: Bearer TOKEN` (in `NODGATE_TOKEN` for the command line).
api-path-unknown = The API has no such path. /api/openapi.json describes it.
api-malformed = The request cannot be read: { $cause }
