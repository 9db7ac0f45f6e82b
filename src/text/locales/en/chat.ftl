# What the bot says. $cmd is what a person types before a command: "/" or "/nod ".
# Backticks mark code.

## Pairing and choosing a project

pair-first = This account is not paired. Ask an admin for a code, then send `{ $cmd }pair CODE`.
pair-asked = This account is not paired, so I have asked the admins to admit you. If you have a code, send `{ $cmd }pair CODE`.
pair-in-private = A code would let anyone here become you. Ask for it in a direct chat with me.
pair-another = To pair another account of yours, send me `pair { $code }` from it, as a command or after a mention. The code works once, within { $minutes } minutes.
link-made = Copy this into your browser. It works once, within { $minutes } minutes: `{ $link }`
checkpoint-posted = Audit log: `{ $checkpoint }`
checkpoints-on = This chat gets one each day that the log has grown. To check the log against it, give it to `nodgate audit verify --checkpoint`.
checkpoints-off = This chat gets no more checkpoints.
pair-wrong = That code is wrong, already used or more than { $minutes } minutes old. An admin can make a new one with `nodgate user pair NAME`.
paired = You are paired as { $name } ({ $role }). Tell me what you want done, or send `{ $cmd }help`.
ask-admit = { $name } ({ $channel }, id `{ $id }`) wants to use nodgate. Anyone can choose any name, so admit only someone whom you expect.
admit-answered =
    { $choice ->
        [admit_operator] { $name } admitted them as an operator.
        [admit_viewer] { $name } admitted them as a viewer.
       *[deny] { $name } turned them away.
    }
admit-paired = They have paired with a code since.
admitted = Welcome, { $name }. An admin has admitted you ({ $role }). Send your message again, or `{ $cmd }help`.
how-use = Check its name, or ask an admin to add you to its team.
language-choices = Send `{ $cmd }language CODE` with one of: { $known }.
language-set = I will speak English here.
chat-no-projects = There is no project for you yet. An admin can add one with `nodgate init`, or add you to a team.
chat-pick-project = Which project? Send `{ $cmd }use PROJECT` with one of: { $known }.
chat-project-closed = You have no access to this chat's project. Ask an admin to add you to its team.
use-current = This chat is about { $project }. To get all its cards here, or to switch, send `{ $cmd }use PROJECT` with one of: { $known }.
use-done = This chat is now about { $project }, and gets the cards of all its jobs.

## Commands

command-unknown = There is no command `{ $name }`. Did you mean `{ $cmd }{ $nearest }`? `{ $cmd }help` lists them all.
command-misused = Write that as { $syntax }.
help-opening = Tell me what you want done, and I will propose a plan for you to confirm. In a group, mention me or reply to me.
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

menu-plan = Ask for a plan, or show the one that is waiting
menu-dispatch = Start a job without planning
menu-run = Run the plan that is waiting, or end a pause
menu-task = Change the waiting plan, or start one
menu-handoff = Start one job from this whole conversation
menu-revert = Undo a merged job
menu-pause = Start no more jobs, and let running ones finish
menu-stop = Cancel the running and queued jobs
menu-accept = Accept the project’s summary, or a job’s known failure
menu-close = Close the project to new work
menu-reopen = Take the project back to planning
menu-scope = Choose what this conversation is about
menu-responder = Choose the agent or model that answers here
menu-status = Show unfinished jobs
menu-inbox = Show what waits for a decision
menu-jobs = List recent jobs
menu-note = Leave a note for a job's later stages
menu-job = Show a job's card
menu-diff = Get a job's patch
menu-approve = Approve a job
menu-reject = Send a job back, with a reason
menu-retry = Get a stopped job going again
menu-raise = Raise a stopped job's budget
menu-cancel = Cancel a job
menu-usage = Show budgets and spend
menu-use = Choose this chat's project
menu-new = Start a new conversation
menu-language = Choose the language for this chat
menu-pair = Pair this account with a code, or get one for another account
menu-link = Get a link that signs your browser in
menu-checkpoints = Post a checkpoint of the audit log here each day
menu-help = List the commands

status-idle = { $project } ({ $state }): nothing is running or waiting.
status-busy = { $project } ({ $state }): unfinished jobs
project-state =
    { $state ->
        [planning] 🔵 planning
        [ready] 🟡 ready
        [running] 🟢 running
        [paused] ⏸️ paused
        [maintenance] 🟠 maintenance
       *[closed] ⚫ closed
    }
order-done =
    { $project }: { $state }. { $order ->
        [pause] Running jobs will finish, and no others start until `{ $cmd }run`.
        [stop] Its running and queued jobs are cancelled. Their branches stay.
        [accept] You accepted the work.
        [close] `{ $cmd }reopen` opens it again.
       *[other] It takes work again.
    }
list-more = There are more. `nodgate jobs` lists them all.
jobs-heading =
    { $count ->
        [0] { $project } has no jobs yet. Tell me what you want done.
       *[other] { $project }: recent jobs
    }
job-line = #{ $job } { $title } · { $state } · { $cost }
usage-line =
    { $name } · { $cost } · { $requests ->
        [one] 1 call
       *[other] { $requests } calls
    } · { $precision }
usage-precision =
    { $precision ->
        [metered] metered
        [estimated] estimated
        [orphaned] held in full
        [unmetered] not metered
       *[other] self-reported
    }
usage-heading = { $project } has spent { $cost } in { $month }.
usage-more = There are more. `{ $cmd }usage csv` has them all.
usage-how = For this month in detail, add `day`, `job`, `agent`, `person`, `model` or `csv`. `{ $cmd }usage scores` compares the agents.
usage-caption = What { $project } has spent this month
score-heading =
    { $count ->
        [0] No job in { $project } has ended yet.
       *[other] How the agents have done in { $project }:
    }
score-line = { $agent } · { $percent }% of { $jobs } passed first time · { $merged } merged, at { $cost } each
usage-none = { $project } has no budget yet. An admin can give it one with `nodgate grant add RESOURCE project:{ $project }`.
inbox-heading =
    { $count ->
        [0] Nothing waits for you.
        [one] One decision waits:
       *[other] { $count } decisions wait{ $more ->
            [0] :
           *[other] . These are the oldest { $shown }:
        }
    }
new-done = Started a new conversation. Jobs are not affected.
decided =
    { $choice ->
        [approve] You approved #{ $job }.
        [reject] You rejected #{ $job }, and your reason goes with it.
        [retry] #{ $job } is going again.
        [raise] #{ $job } has a higher budget and is going again.
       *[cancel] #{ $job } is cancelled.
    }
answer-too-early = You sent that before the present question was asked, so it does not count. Read the card, then send it again.
note-too-late = #{ $job } has ended, so nothing would read the note. Dispatch a new job.
offer-follow-up = #{ $job } has ended. A new job can do that, knowing what #{ $job } did, or send `{ $cmd }dispatch TEXT` to start afresh.
follow-up-exists = That note has been followed up already, as #{ $job }.
note-taken =
    { $status ->
        [waiting] Noted for #{ $job }. It is waiting for approval, so the agent will see this only if you reject it.
        [blocked] Noted for #{ $job }. The agent will see it when the job goes on.
       *[other] Noted for #{ $job }. An agent at work gets it now, and every later stage does too.
    }
answer-taken = The agent of #{ $job } has your answer.

## Planning

no-planner = { $project } has no planner. Use `{ $cmd }dispatch TEXT`, or have an admin run `nodgate role-assign { $project } AGENT planner`.
planner-busy = The planner has { $count } messages from this chat still to answer. Send that again when it has caught up.
planner-failed = I could not answer. { $why }
planner-silent = The model sent an empty reply. Try again, or put it another way.
planner-bad-plan = The plan that the agent left cannot be used: { $cause }
planner-attachment = Send your message again without that file, or with one that I can read.
plan-none = No plan is waiting here. Tell me what you want done, or start one with `{ $cmd }task add TEXT`.
plan-unknown = There is no plan { $plan }. `nodgate plan list` shows them.
plan-size = A plan has from 1 to { $most } tasks. Split a larger one, or discard an empty one.
plan-task-empty = Every task needs a title and a brief.
plan-after-unknown = “{ $title }” comes after a task that is not in the plan. `after` counts from 0.
plan-circle = “{ $title }” could never start, because tasks wait for each other in a circle. Remove one of those waits.
plan-task-unknown = There is no task { $task }. This plan’s go from 1 to { $count }.
card-plan = Plan for { $project }
plan-after = (after { $tasks })
plan-workflow = (workflow { $name })
plan-agent = (agent { $name })
plan-estimate =
    About { $cost }, going by { $count ->
        [one] 1 past job
       *[other] { $count } past jobs
    }.
ask-plan =
    { $count ->
        [one] Run this task?
       *[other] Run these { $count } tasks?
    } To change the plan, just say how.
plan-replaced = This plan was replaced.
plan-started = { $name } ran this plan.
plan-running = The plan is running. Its card shows the progress.
plan-tally =
    { $done } of { $total } done{ $cancelled ->
        [0] {""}
       *[other] , { $cancelled } cancelled
    } · { $cost }
card-summary = { $project }: every task has settled
ask-summary = { $tally }. Accept this work?
summary-accepted = Accepted by { $name }
summary-none = { $project } has no summary to accept. For a job’s known failure, give its number: `{ $cmd }accept N`.
handoff-empty = Nothing has been discussed with me here. If it was in a thread, mention me there. Or send `{ $cmd }dispatch TEXT`.
scope-is = This conversation is about { $scope }.
scope-project = the project { $name }
scope-team = the projects of the team { $name }
scope-global = all projects
scope-empty = That scope has no project that you can discuss here. Name a team of yours with `{ $cmd }scope team NAME`, or send `{ $cmd }scope project`.
scope-too-wide = Work belongs to one project, and this conversation is wider. Send `{ $cmd }scope project` first.
responder-is = Answers here come from { $name }.
responder-usual = the project’s planner
responder-named = `{ $name }`
responder-needs-model = { $agent } can answer only about one project. Choose a model with `{ $cmd }responder RESOURCE MODEL`, or send `{ $cmd }scope project`.
plan-discarded = { $name } discarded this plan.

## Buttons and their answers

choice-approve = Approve
choice-reject = Reject
choice-run = Run plan
choice-discard = Discard
choice-retry = Retry
choice-accept = Accept known failure
choice-sign_off = Accept
choice-pause = Pause
choice-resume = Resume
choice-back = Send back with this note
choice-follow = Start a follow-up job
retry-with = Hand to { $agent }
choice-raise = Raise budget
choice-cancel = Cancel
choice-admit_operator = Admit as operator
choice-admit_viewer = Admit as viewer
choice-deny = Deny
choice-allow = Allow once
choice-skip = Let it decide
allow-host = Allow { $host }
host-allowed = Runs in { $project } can now reach { $host }.
choice-stop = Cancel
choice-details = Details
choice-diff = Diff
choice-output = Output
typed-choice = `{ $cmd }{ $choice } { $job }`
typed-admit =
    { $choice ->
        [admit_operator] `{ $cmd }admit { $id } operator`
        [admit_viewer] `{ $cmd }admit { $id } viewer`
       *[deny] `{ $cmd }admit { $id } no`
    }
button-unknown = That button is not for you, or no longer works.
ask-reason = Why are you rejecting #{ $job }? Your next message here goes to the agent.
ask-reason-dialog = Why are you rejecting #{ $job }?
reason-too-late = Your reason was not used. { $why }
attention-approval = #{ $job } is ready for your approval.
attention-reminder = #{ $job } is still waiting for your approval.
attention-escalation = Admins: #{ $job } has waited a long time for its approval. Find an approver, or cancel it.
attention-stop = #{ $job } has stopped and needs you.
attention-pull = #{ $job } is ready for review in its pull request.
attention-summary = Every task has settled, and the summary waits for you.
diff-heading = #{ $job } at { $commit }
diff-file = `{ $path }` +{ $added } −{ $removed }
diff-more-files = and { $count } more
diff-caption = The whole patch of #{ $job } at `{ $commit }`
answer-caption = The whole answer
picture-caption = A picture from #{ $job }
diff-too-large = The patch of #{ $job } is too large to send. It is on the branch `{ $branch }`, and `nodgate diff { $job }` prints it.
output-caption = The output for #{ $job }
output-gone = #{ $job } has moved on since. `nodgate runs --job { $job }` lists its runs, which keep their output.

## Attachments

attachments-too-many = A message can bring at most { $most } files. Send fewer, or put them in the repository.
attachment-unread = { $name } cannot be read. { $why }
attachment-too-large = It is larger than { $megabytes } MB.
attachment-picture-large = Models take pictures of up to 3.9 MB. Crop it, or save it as JPEG.
attachment-unsupported = I can read PNG, JPEG, GIF and WebP pictures, PDFs, and text in UTF-8.
attachment-pdf-scanned = It has no text, so it is probably a scan. Send its pages as pictures.
attachment-pdf-broken = It is encrypted, damaged or too complex. Send its text instead.
attachment-unfetched = The chat platform did not hand it over: { $cause }.
