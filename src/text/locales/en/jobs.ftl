# Jobs: their cards, their stops, and what is refused about them.

## Cards

card-job = #{ $job } { $title }
card-origin = { $project } · { $name }
card-cost = { $cost } of { $cap }
card-reworks =
    { $count ->
        [one] reworked once
        [2] reworked twice
       *[other] reworked { $count } times
    }
card-diff =
    { $files ->
        [one] 1 file
       *[other] { $files } files
    }, +{ $added } −{ $removed }
card-approved = Approved by { $name }
card-approvals = { $given } of { $needed } approvals
card-approvers = Approvers: { $names }
card-not-requester = { $name } cannot approve their own job
card-refused = 🚫 The sandbox refused: `{ $hosts }`
card-how-to-allow = An admin can run `nodgate project set { $project } --host { $host }`
tests-counted =
    { $count ->
        [0] the test command passed, but ran no tests
        [one] 1 test passed
       *[other] { $count } tests passed
    }
tests-passed = tests passed
tests-flaky = { $result }, but only on a rerun (flaky)
metric-met = { $stage }: measured { $value }
base-fails = The base commit fails this gate too.
base-fails-otherwise = ⚠️ The base commit fails this gate too, but with other output, so this job may have broken more. The full output has both.
base-passes = The base commit passes this gate.
checks-changed = ⚠️ This job changes existing checks: `{ $files }`
known-failure = ⚠️ The gate of { $stage } fails, which was accepted as a known failure.
tests-none = no tests were run
agent-said = the agent said: “{ $words }”
review-said = review: “{ $words }”
review-passed = review passed
review-earlier = reviewed at the earlier commit `{ $commit }`

job-status =
    { $status ->
        [queued] queued
        [running] running
        [waiting] waiting for approval
        [blocked] stopped
        [done] done
       *[cancelled] cancelled
    }
doing-start = Queued
doing-queued = Waiting for a free slot
doing-after = Starts after { $jobs }
doing-stage = Working on { $stage }
doing-fix = { $agent } is on it, at { $stage }
doing-stage-short = at { $stage }
doing-activity = { $agent }: `{ $what }`
doing-question = { $agent } is waiting for an answer: `{ $words }`
doing-tests = Running the tests
doing-asking = Waiting for approval
doing-merge = Merging
doing-offered = Waiting for its pull request to be merged
pull-number = Pull request { $number }
pull-checks-running = its checks have not finished
pull-checks-passed = its checks passed
pull-body = Opened by nodgate for its job { $job }. Failed checks, and review comments from people who can push here, go back to the agent.

    { $details }
done-merged = Merged as `{ $commit }`
done-on-branch = Done. The work is on the branch `{ $branch }`.
done-unchanged = Done. Nothing changed, so there was nothing to deliver.
cancelled = Cancelled.
cancelled-on-branch = Cancelled. Its work so far is on the branch `{ $branch }`.
cancelled-pull = Cancelled, and its pull request with it. The work is on the branch `{ $branch }`.

ask-merge = Merge `{ $commit }` into { $branch }?
ask-push = Push `{ $commit }` to { $branch } on the remote?
ask-pull = Open a pull request for `{ $commit }` into { $branch }?
ask-pull-again = Update the pull request to `{ $commit }`?
ask-stage = Approve { $stage } at `{ $commit }`?
ask-vouch = Approve the changed checks at `{ $commit }`?
ask-close = This job changed nothing. Close it?
ask-question = #{ $job }: { $agent } asks: { $words }
ask-permission = #{ $job }: { $agent } asks for permission: `{ $words }`
question-how = To answer in your own words, reply to this or send `{ $cmd }note #{ $job } TEXT`.
question-answered =
    { $choice ->
        [answer] { $name } answered: { $words }
        [allow] Allowed once by { $name }
        [deny] Denied by { $name }
       *[skip] { $name } left it to the agent.
    }
question-withdrawn = The agent is no longer waiting for this.

## Failed gates and stops

failure-tests = The tests failed
failure-metric = The measurement missed its threshold
failure-guard = The gate passed only because checks were changed or skipped
failure-setup = The test command could not run (a set-up problem)
failure-review = The reviewer asked for changes
failure-rejected = Rejected by { $name }
failure-conflict = The work conflicts with the base branch
failure-checks = The pull request’s checks failed
failure-comments = Review comments from { $name }
fixing = { $what }. Being reworked:
fixing-cycle = { $what }. Being reworked, cycle { $cycle } of { $most }:
stop-cycles =
    { $what }, { $count ->
        [0] and this stage allows no rework
        [one] also after one rework
       *[other] also after { $count } reworks
    }. Retry sends it back again.
stop-setup = The test command still cannot run. Allow the host that it needs, install what is missing on the service’s machine, or correct the test or set-up command with `nodgate project set`. Then retry.
stop-paused = Paused. { $why } The job then goes on by itself, and Retry tries now.
stop-outage = { $why } The job tries again by itself at { $time }, and Retry tries now.
agent-resting = { $agent } is at a rate limit, a quota or an outage until { $time } (“{ $said }”).
stop-leaked = { $agent } wrote its login into a file, so nothing from this run was committed. Retry starts again from the last commit.
stop-blocked = { $what }, and this stage stops for a person. Retry sends it back.
stop-no-writer = { $what }, and no earlier stage can change files. Retry runs this stage again.
stop-attachment = { $problem } Retry runs the job without it.
stop-dependency = #{ $job }, which this job builds on, was cancelled. Retry runs this one without it.
stop-exited = { $agent } exited with status { $status }.
stop-failed = { $agent } could not finish. { $cause }
stop-key-refused = The provider refused the key of { $resource }: { $said } An admin can check it with `nodgate resource test { $resource }`. Then retry.
stop-deadline = { $agent } was stopped at its deadline of { $seconds } seconds. Its work so far is kept.
stop-no-verdict = { $agent } did not end its review with `VERDICT: PASS` or `VERDICT: FAIL`, and no verdict is never a pass.

## Refusals

job-unknown = There is no job #{ $job }. `{ $cmd }jobs` lists them.
run-unknown = There is no run { $run }. `nodgate runs` lists them.
job-out-of-turn = That cannot be done to #{ $job } now: it is { $status }.
job-not-asking =
    #{ $job } is { $status }, so there is { $choice ->
        [raise] no job budget to raise
       *[other] nothing to { $choice }
    }. `{ $cmd }job { $job }` shows what it needs.
brief-size = A job needs a description of what to do, of at most { $megabytes } MB.
note-size = A note or a reason can have at most { $kilobytes } KB. Send a shorter one.
diff-empty = #{ $job } has changed nothing so far.
revert-unmerged = #{ $job } is { $status } and has merged nothing, so there is nothing to revert.
revert-exists = #{ $other } is already reverting #{ $job }.
revert-gone = `{ $commit }` is no longer in the history of { $branch }. Cancel this job, and dispatch one that says what to undo.
reject-needs-reason = Say why, so that the agent can fix it: `{ $cmd }reject { $job } REASON`.
answer-needs-words = An answer needs words: `{ $cmd }note { $job } TEXT`.
no-engineer = { $project } has no engineer. An admin can name one with `nodgate role-assign { $project } AGENT engineer`.
no-test-command = The stage { $stage } runs the tests, but { $project } has no test command. An admin can set one with `nodgate project set { $project } --test COMMAND`.
approval-named = Only these people can answer this: { $names }.
approval-own = You asked for this job, so someone else must approve it.
approval-twice = You have approved this already. It needs someone else too.
approval-impossible = The stage { $stage } needs { $needed } approvals, but the people who could give one number { $able }. An admin can add them as operators, or change the template.
decision-unknown = There is no such decision. `{ $cmd }inbox` lists the open ones.
decision-stale = That no longer applies: the plan or the job has moved on.
decision-already =
    { $name } already { $choice ->
        [approve] approved
        [reject] rejected
        [run] ran
        [discard] discarded
        [retry] retried
        [raise] raised the budget for
        [admit_operator] answered
        [admit_viewer] answered
        [deny] answered
        [allow] answered
        [answer] answered
        [skip] answered
        [sign_off] answered
        [accept] answered
       *[cancel] cancelled
    } this.
decision-other-options = That is not an answer to this question. The options are: { $options }.
decision-other-commit = #{ $job } is at `{ $commit }`, not at `{ $wanted }`. Look at it again with `nodgate diff { $job }`.

## The repository

repo-missing = There is no git repository at { $path }. Name the folder that holds one, or create it with `git init`.
repo-empty = The repository at { $path } has no commits. Commit something first: `git add . && git commit -m "Begin"`.
repo-not-sha = That repository uses SHA-256 object names, which nodgate cannot read. Use a SHA-1 repository.
repo-partial = That repository is a partial clone, so it lacks files that jobs need. Clone it again without `--filter`.
repo-unreadable = The repository at { $path } cannot be read: { $cause }
repo-unwritable = The project's repository could not be updated: { $cause }. If another git command is running there, let it finish, then retry.
branch-missing = The repository at { $path } has no branch `{ $branch }`. Create it, or name another with `--branch`.
submodule-unreachable = The commit that the submodule { $path } is pinned to cannot be fetched: { $cause }. Run `git submodule update --init --recursive` in the project’s repository, then retry.
branch-diverged = The branch `{ $branch }` has commits that this job did not make, and they will not be overwritten. Retry takes them in and runs the gates. If they conflict with the job’s latest work, move them to another branch first.
git-missing = git could not be started: { $cause }. Install it on the service's machine, then retry.
remote-invalid = That is no address of a git remote. Write it as for `git clone`: https://HOST/PATH or git@HOST:PATH.
remote-has-credential = Leave the name and token out of the address, and pass `--token-ref env:NAME`.
remote-none = That needs a remote, and the project has none. An admin can set one with `nodgate project set PROJECT --remote URL`.
remote-empty = { $url } has no default branch. Push a first commit, or name a branch with `--branch`.
remote-unreachable = { $url } cannot be reached: { $cause }.
remote-denied = { $url } wants a valid token. An admin can say where one is with `--token-ref env:NAME`, to `nodgate project add` or `set`.
remote-refused = { $url } refused: { $cause }. Check the address, the branch and what the token or SSH key may do.
remote-rejected = { $url } rejected the push: { $cause }. If the branch is protected, an admin can run `nodgate project set PROJECT --deliver pull-request`. Then retry.
forge-none = Pull requests need a token and a known forge. An admin can pass `--token-ref env:NAME`, and `--forge github` or `--forge gitlab`, to `nodgate project add` or `set`.
forge-limited = { $host } has asked for a pause, as its rate limit is used up.
forge-refused = { $host } answered { $status }: `{ $said }`. Check that the project’s token is valid and has the rights that docs/delivery.md lists.
forge-garbled = The answer from { $host } cannot be read: { $cause }. Check the project’s `--forge`.
changes-invalid = The agent's changes cannot be committed: { $cause }.
changes-filtered = The agent changed { $path }, which goes through the git filter `{ $filter }`. nodgate runs no filters, so none of its changes were committed. Retry with a note to leave such files alone.
checkout-index = The index of the project’s checkout cannot be read: { $cause }. If it is split or sparse, run `git update-index --no-split-index` or `git sparse-checkout reapply --no-sparse-index` there, then retry.
checkout-busy = A merge or rebase of `{ $branch }` is under way in the project's checkout. Finish or abort it, then retry.
checkout-in-the-way =
    { $count ->
        [one] An uncommitted file in the project's checkout would be overwritten: { $files }. Commit, stash or move it
       *[other] { $count } uncommitted files in the project's checkout would be overwritten: { $files }. Commit, stash or move them
    }, then retry.

## The sandbox and the built-in agent

sandbox-missing = Jobs cannot run, because bubblewrap is not installed. Install it on the service's machine: `sudo apt install bubblewrap` or `sudo dnf install bubblewrap`.
sandbox-forbidden = Jobs cannot run, because this machine does not let bubblewrap create namespaces (`{ $said }`). Allow unprivileged user namespaces: docs/sandbox.md has the steps for Ubuntu, Debian and containers.
sandbox-broken = Jobs cannot run, because the sandbox does not start: `{ $said }`. docs/sandbox.md lists what it needs.
sandbox-needs-linux = The local sandbox needs Linux. Use `isolation: container` here.
container-no-engine = Containers need Podman or Docker, and the service’s machine has neither. Install one, or set `container_engine` under [jobs].
container-no-runner = Containers need the static runner, which is not at { $path }. Build it with `make runner`, or set `runner` under [jobs].
container-no-image = The default image has not been built. An admin can run `nodgate components install image`, or name one with `nodgate project set PROJECT --image IMAGE`.
container-broken = The container did not run: `{ $said }`. docs/containers.md lists what it needs.
run-vanished = The sandbox ended without a result, perhaps killed for lack of memory. { $said }
run-garbled = The sandbox's report could not be read: { $cause }.
run-broke = The workspace could not be handled: { $cause }.
run-no-program = `{ $program }` cannot be started in the sandbox: { $cause }. It must be under /usr, in a known toolchain or in the repository.
run-too-large = It changed more than { $files } files or { $megabytes } MB. If that is build output, add it to `.gitignore`.
run-too-many = It had more than { $count } processes and threads at once. `max_processes` under [jobs] sets that limit.
run-out-of-memory = It used more than { $megabytes } MB of memory, counting its files in /tmp. `max_memory_mb` under [jobs] sets that limit.
run-submodule = It changed the submodule { $path }, which is another repository, so that part was not kept. Retry with a note to leave it alone.
agent-not-installed = `{ $program }` is not installed where the sandbox can see it. An admin can install it with `nodgate components install`.
acp-said = It said: { $said }
acp-stopped = It ended its turn early, for the reason `{ $reason }`.
acp-out-of-calls = It had not finished after { $count } tool calls, the most that a run on a subscription may make. Its work so far is kept.
lite-missteps = { $model } made { $count } unusable tool calls in a row. It may be too small for this work, or its server may not support tools.
lite-out-of-steps = The model had not finished after { $count } steps.
lite-unreadable = The model's reply is not in the format of its resource's flavor: { $said }
lite-key-refused = The provider refused the key: { $said } An admin can check it with `nodgate resource test`.
model-refused = The model call failed with status { $status }: { $said }
