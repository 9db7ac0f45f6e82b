-- Times are Unix milliseconds. Money is nano-dollars. Names compare without case.

CREATE TABLE audit (
    seq     INTEGER PRIMARY KEY,
    at      INTEGER NOT NULL,
    actor   TEXT NOT NULL,
    via     TEXT NOT NULL,
    action  TEXT NOT NULL,
    subject TEXT NOT NULL,
    project TEXT NOT NULL,
    detail  TEXT NOT NULL,
    hash    TEXT NOT NULL
) STRICT;

-- People

CREATE TABLE users (
    id         INTEGER PRIMARY KEY,
    name       TEXT NOT NULL COLLATE NOCASE,
    role       TEXT NOT NULL,
    language   TEXT,
    removed_at INTEGER
) STRICT;
CREATE UNIQUE INDEX users_by_name ON users (name) WHERE removed_at IS NULL;
INSERT INTO users (id, name, role) VALUES (1, 'owner', 'admin');

CREATE TABLE credentials (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    hash       TEXT NOT NULL UNIQUE,
    kind       TEXT NOT NULL,
    user_id    INTEGER NOT NULL REFERENCES users,
    created_at INTEGER NOT NULL,
    expires_at INTEGER NOT NULL
) STRICT;

-- A row outlives its user's removal, which keeps them from coming back by their groups.
CREATE TABLE identities (
    provider TEXT NOT NULL,
    subject  TEXT NOT NULL,
    user_id  INTEGER NOT NULL REFERENCES users,
    PRIMARY KEY (provider, subject)
) STRICT;

CREATE TABLE accounts (
    channel TEXT NOT NULL,
    person  TEXT NOT NULL,
    name    TEXT NOT NULL,
    user_id INTEGER NOT NULL REFERENCES users,
    PRIMARY KEY (channel, person)
) STRICT;
CREATE INDEX accounts_by_user ON accounts (user_id);

CREATE TABLE teams (
    id   TEXT PRIMARY KEY COLLATE NOCASE,
    name TEXT NOT NULL
) STRICT;

CREATE TABLE members (
    team    TEXT NOT NULL COLLATE NOCASE REFERENCES teams,
    user_id INTEGER NOT NULL REFERENCES users,
    PRIMARY KEY (team, user_id)
) STRICT;

-- Projects and the catalog

CREATE TABLE projects (
    id           TEXT PRIMARY KEY COLLATE NOCASE,
    repo         TEXT NOT NULL,
    branch       TEXT NOT NULL,
    description  TEXT NOT NULL,
    team         TEXT COLLATE NOCASE REFERENCES teams,
    template     TEXT,
    test_command TEXT,
    job_budget   INTEGER NOT NULL,
    environment  TEXT NOT NULL,
    remote       TEXT,
    deliver      TEXT NOT NULL,
    state        TEXT NOT NULL,
    job_budget_tokens   INTEGER,
    job_max_concurrency INTEGER
) STRICT;

-- Who may see which project.
CREATE VIEW access AS
SELECT users.id AS user_id, projects.id AS project
FROM users, projects
WHERE users.removed_at IS NULL
  AND (users.role = 'admin' OR projects.team IS NULL
       OR EXISTS (SELECT 1 FROM members WHERE team = projects.team AND user_id = users.id));

CREATE TABLE resources (
    id              TEXT PRIMARY KEY COLLATE NOCASE,
    endpoint        TEXT NOT NULL,
    flavor          TEXT NOT NULL,
    secret_ref      TEXT,
    max_concurrency INTEGER,
    policy          TEXT NOT NULL
) STRICT;

CREATE TABLE agents (
    id       TEXT PRIMARY KEY COLLATE NOCASE,
    name     TEXT NOT NULL,
    executor TEXT NOT NULL,
    resource TEXT REFERENCES resources,
    model    TEXT,
    argv     TEXT NOT NULL,
    login    TEXT
) STRICT;

CREATE TABLE roles (
    project TEXT NOT NULL COLLATE NOCASE REFERENCES projects ON DELETE CASCADE,
    role    TEXT NOT NULL COLLATE NOCASE,
    agent   TEXT NOT NULL REFERENCES agents,
    rank    INTEGER NOT NULL, -- 0, or its place among the backups
    PRIMARY KEY (project, role, agent)
) STRICT;

-- Accounts that have met a rate limit or a quota.
CREATE TABLE rests (
    account TEXT PRIMARY KEY COLLATE NOCASE,
    until   INTEGER NOT NULL,
    repeats INTEGER NOT NULL, -- how often in a row it has met one again at once
    said    TEXT NOT NULL
) STRICT;

CREATE TABLE templates (
    name       TEXT PRIMARY KEY COLLATE NOCASE,
    definition TEXT NOT NULL
) STRICT;

CREATE TABLE role_prompts (
    role    TEXT NOT NULL,
    project TEXT REFERENCES projects ON DELETE CASCADE, -- NULL: every project
    text    TEXT NOT NULL
) STRICT;

CREATE TABLE gateway_keys (
    id       INTEGER PRIMARY KEY AUTOINCREMENT,
    hash     TEXT NOT NULL UNIQUE,
    resource TEXT NOT NULL REFERENCES resources,
    scope    TEXT NOT NULL
) STRICT;

-- Money

CREATE TABLE prices (
    model    TEXT NOT NULL COLLATE NOCASE,
    resource TEXT NOT NULL, -- empty: every resource
    rates    TEXT NOT NULL,
    PRIMARY KEY (model, resource)
) STRICT;

-- A newer one than this release was built with.
CREATE TABLE price_table (
    digest TEXT NOT NULL,
    json   BLOB NOT NULL
) STRICT;

CREATE TABLE budgets (
    id              INTEGER PRIMARY KEY AUTOINCREMENT,
    scope           TEXT NOT NULL,
    resource        TEXT REFERENCES resources, -- with one it is a grant; NULL: all together
    period          TEXT NOT NULL,
    usd             INTEGER,
    tokens          INTEGER,
    max_concurrency INTEGER,
    top_up_usd      INTEGER NOT NULL,
    top_up_tokens   INTEGER NOT NULL,
    top_up_for      INTEGER NOT NULL, -- the number of its month or day
    UNIQUE (scope, resource)
) STRICT;

-- Running totals, so that admission never reads the ledger. Months and days count from 1970, in UTC.
CREATE TABLE balances (
    account TEXT PRIMARY KEY,
    usd     INTEGER NOT NULL,
    balance TEXT NOT NULL
) STRICT, WITHOUT ROWID;

CREATE TABLE holds (
    id     INTEGER PRIMARY KEY,
    usd    INTEGER NOT NULL,
    tokens INTEGER NOT NULL,
    bill   TEXT NOT NULL
) STRICT;

-- What people have been told about money.
CREATE TABLE alerts (key TEXT PRIMARY KEY) STRICT, WITHOUT ROWID;

CREATE TABLE ledger (
    id          INTEGER PRIMARY KEY,
    at          INTEGER NOT NULL,
    resource    TEXT NOT NULL,
    model       TEXT NOT NULL,
    project     TEXT,
    job_id      INTEGER,
    run_id      INTEGER,
    agent       TEXT,
    user        TEXT,
    input       INTEGER NOT NULL,
    output      INTEGER NOT NULL,
    cache_read  INTEGER NOT NULL,
    cache_write INTEGER NOT NULL,
    amount      INTEGER NOT NULL,
    held        INTEGER NOT NULL,
    precision   TEXT NOT NULL
) STRICT;
CREATE INDEX ledger_by_run ON ledger (run_id) WHERE run_id IS NOT NULL;

-- What agents on a subscription login say that they have used.
CREATE TABLE reported (
    at          INTEGER NOT NULL,
    resource    TEXT NOT NULL, -- login:NAME
    model       TEXT NOT NULL,
    project     TEXT,
    job_id      INTEGER,
    run_id      INTEGER,
    agent       TEXT,
    user        TEXT,
    input       INTEGER NOT NULL,
    output      INTEGER NOT NULL,
    cache_read  INTEGER NOT NULL,
    cache_write INTEGER NOT NULL,
    amount      INTEGER NOT NULL
) STRICT;
CREATE INDEX reported_by_run ON reported (run_id);

CREATE VIEW usage AS
SELECT resource, model, project, run_id, input, output, cache_read, cache_write, amount, precision FROM ledger
UNION ALL
SELECT resource, model, project, run_id, input, output, cache_read, cache_write, amount, 'self-reported' FROM reported;

-- The ledger's sums by day, up to the row in `summed`.
CREATE TABLE spend (
    day         INTEGER NOT NULL,
    project     TEXT NOT NULL,
    job_id      INTEGER NOT NULL,
    agent       TEXT NOT NULL,
    user        TEXT NOT NULL,
    resource    TEXT NOT NULL,
    model       TEXT NOT NULL,
    precision   TEXT NOT NULL,
    requests    INTEGER NOT NULL,
    input       INTEGER NOT NULL,
    output      INTEGER NOT NULL,
    cache_read  INTEGER NOT NULL,
    cache_write INTEGER NOT NULL,
    amount      INTEGER NOT NULL,
    overruns    INTEGER NOT NULL,
    PRIMARY KEY (day, project, job_id, agent, user, resource, model, precision)
) STRICT, WITHOUT ROWID;

CREATE TABLE summed (id INTEGER NOT NULL) STRICT;
INSERT INTO summed VALUES (0);

CREATE VIEW unsummed AS
SELECT at / 86400000 AS day, coalesce(project, '') AS project, coalesce(job_id, 0) AS job_id, coalesce(agent, '') AS agent,
       coalesce(user, '') AS user, resource, model, precision, count(*), sum(input), sum(output),
       sum(cache_read), sum(cache_write), sum(amount), sum(amount > held)
FROM ledger WHERE id > (SELECT id FROM summed) GROUP BY 1, 2, 3, 4, 5, 6, 7, 8;

CREATE VIEW all_spend AS
SELECT * FROM spend UNION ALL SELECT * FROM unsummed
UNION ALL
SELECT at / 86400000, coalesce(project, ''), coalesce(job_id, 0), coalesce(agent, ''), coalesce(user, ''), resource, model,
       'self-reported', 1, input, output, cache_read, cache_write, amount, 0
FROM reported;

-- Chat

CREATE TABLE chats (
    id              INTEGER PRIMARY KEY,
    channel         TEXT NOT NULL,
    chat            TEXT NOT NULL,
    thread          TEXT NOT NULL, -- empty outside a thread
    direct          INTEGER NOT NULL,
    project         TEXT COLLATE NOCASE REFERENCES projects ON DELETE SET NULL,
    scope           TEXT, -- team:ID or global; empty for its project
    responder       TEXT, -- AGENT or RESOURCE MODEL; empty for the planner
    used_by         INTEGER REFERENCES users,
    user_id         INTEGER REFERENCES users, -- whose direct chat it is
    language        TEXT,
    is_conversation INTEGER NOT NULL DEFAULT 0, -- a thread that began with a question to the planner
    heard_at        INTEGER NOT NULL,
    checkpoint_at   INTEGER, -- when it last got one, if it gets them
    UNIQUE (channel, chat, thread)
) STRICT;
CREATE INDEX chats_by_project ON chats (project) WHERE project IS NOT NULL;
CREATE INDEX chats_by_user ON chats (user_id) WHERE user_id IS NOT NULL;

-- A thread has its chat's project and language until it is given its own.
CREATE VIEW chats_now AS
SELECT own.id, own.channel, own.chat, own.thread, own.direct, own.user_id, own.is_conversation,
       coalesce(own.project, above.project) AS project,
       nullif(coalesce(own.scope, above.scope), '') AS scope,
       nullif(coalesce(own.responder, above.responder), '') AS responder,
       coalesce(users.language, own.language, above.language) AS language
FROM chats AS own
LEFT JOIN chats AS above ON (above.channel, above.chat, above.thread) = (own.channel, own.chat, '')
LEFT JOIN users ON users.id = own.user_id;

CREATE TABLE newcomers (
    id      INTEGER PRIMARY KEY,
    channel TEXT NOT NULL,
    person  TEXT NOT NULL,
    name    TEXT NOT NULL,
    chat_id INTEGER NOT NULL REFERENCES chats,
    UNIQUE (channel, person)
) STRICT;

CREATE TABLE attachments (
    id       INTEGER PRIMARY KEY,
    at       INTEGER NOT NULL DEFAULT (unixepoch() * 1000),
    name     TEXT NOT NULL,
    chat_id  INTEGER REFERENCES chats, -- NULL for a picture that a run left
    reply_to TEXT,
    source   TEXT, -- set until it has been fetched
    problem  TEXT,
    text     TEXT,
    content  BLOB
) STRICT;
CREATE INDEX attachments_pending ON attachments (id) WHERE source IS NOT NULL;

CREATE TABLE attached (
    owner         TEXT NOT NULL,
    attachment_id INTEGER NOT NULL REFERENCES attachments ON DELETE CASCADE,
    PRIMARY KEY (owner, attachment_id)
) STRICT;
CREATE INDEX attached_by_attachment ON attached (attachment_id);

-- The turns and jobs that wait for a file.
CREATE VIEW awaiting_files AS
SELECT owner FROM attachments INDEXED BY attachments_pending CROSS JOIN attached ON attachment_id = id
WHERE source IS NOT NULL;

CREATE TABLE inbox (
    id      INTEGER PRIMARY KEY,
    channel TEXT NOT NULL,
    key     TEXT NOT NULL,
    at      INTEGER NOT NULL,
    event   TEXT, -- erased once handled; the key stays to drop repeats
    UNIQUE (channel, key)
) STRICT;
CREATE INDEX inbox_pending ON inbox (id) WHERE event IS NOT NULL;

CREATE TABLE outbox (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    chat_id    INTEGER NOT NULL REFERENCES chats,
    notice     TEXT NOT NULL,
    reply_to   TEXT,
    only_for   TEXT,
    turn_id    INTEGER REFERENCES turns ON DELETE CASCADE, -- it takes the place of that turn's draft
    parts_sent INTEGER NOT NULL DEFAULT 0
) STRICT;
CREATE INDEX outbox_by_chat ON outbox (chat_id);

-- What a platform would never take.
CREATE TABLE set_aside (
    chat_id INTEGER NOT NULL REFERENCES chats,
    at      INTEGER NOT NULL,
    cause   TEXT NOT NULL,
    text    TEXT NOT NULL
) STRICT;

-- Messages other than cards that are about a job, so that a reply to one is a note too.
CREATE TABLE sent_about (
    chat_id    INTEGER NOT NULL REFERENCES chats,
    message_id TEXT NOT NULL,
    subject    TEXT NOT NULL,
    PRIMARY KEY (chat_id, message_id)
) STRICT, WITHOUT ROWID;

CREATE TABLE cards (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    chat_id    INTEGER NOT NULL REFERENCES chats,
    subject    TEXT NOT NULL,
    shown_to   INTEGER NOT NULL REFERENCES users, -- the card is kept up while they have access
    message_id TEXT,
    wanted_rev INTEGER NOT NULL DEFAULT 1,
    sent_rev   INTEGER NOT NULL DEFAULT 0,
    urgent_rev INTEGER NOT NULL DEFAULT 0,
    is_out     INTEGER NOT NULL DEFAULT 0 -- a plan's is on its way, so someone may have seen it
) STRICT;
CREATE INDEX cards_by_subject ON cards (subject);
CREATE INDEX cards_by_message ON cards (chat_id, message_id);
CREATE INDEX cards_behind ON cards (chat_id) WHERE wanted_rev > sent_rev;

-- Someone pressed Reject, and their next plain message in that chat is the reason.
CREATE TABLE awaited_reasons (
    chat_id     INTEGER NOT NULL REFERENCES chats,
    user_id     INTEGER NOT NULL REFERENCES users,
    decision_id INTEGER NOT NULL REFERENCES decisions ON DELETE CASCADE,
    at          INTEGER NOT NULL,
    PRIMARY KEY (user_id, decision_id)
) STRICT;

CREATE TABLE turns (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    chat_id    INTEGER NOT NULL REFERENCES chats,
    at         INTEGER NOT NULL DEFAULT (unixepoch() * 1000),
    scope      TEXT NOT NULL,
    user_id    INTEGER REFERENCES users, -- NULL for the planner
    message_id TEXT, -- what the answer goes under
    said_id    TEXT,
    draft_id   TEXT, -- the message that shows the answer so far
    text       TEXT NOT NULL,
    job_id     INTEGER, -- the job that it asks about
    wants_plan INTEGER NOT NULL DEFAULT 0,
    -- A planner's answer takes the id of the last turn it saw, and so sorts before later ones.
    answers    INTEGER,
    pending    INTEGER NOT NULL,
    forgotten  INTEGER NOT NULL DEFAULT 0
) STRICT;
CREATE INDEX turns_by_chat ON turns (chat_id, scope) WHERE NOT forgotten;
CREATE INDEX turns_pending ON turns (chat_id) WHERE pending;

-- What a long conversation said up to that turn, in a model's words.
CREATE TABLE recaps (
    chat_id INTEGER NOT NULL REFERENCES chats,
    scope   TEXT NOT NULL,
    up_to   INTEGER NOT NULL,
    text    TEXT NOT NULL,
    PRIMARY KEY (chat_id, scope)
) STRICT;

CREATE TABLE web_messages (
    id        INTEGER PRIMARY KEY,
    at        INTEGER NOT NULL DEFAULT (unixepoch() * 1000),
    chat      TEXT NOT NULL,
    rev       INTEGER NOT NULL, -- rises with every change in the chat
    key       TEXT NOT NULL,
    own       INTEGER NOT NULL,
    message   TEXT NOT NULL,
    reply_to  TEXT, -- the key of the message that it answers
    file_name TEXT,
    file      BLOB,
    UNIQUE (chat, key)
) STRICT;
CREATE INDEX web_messages_by_rev ON web_messages (chat, rev);

-- Work

CREATE TABLE plans (
    id       INTEGER PRIMARY KEY AUTOINCREMENT,
    chat_id  INTEGER REFERENCES chats,
    project  TEXT NOT NULL REFERENCES projects ON DELETE CASCADE,
    tasks    TEXT NOT NULL,
    estimate TEXT,
    was_run  INTEGER NOT NULL DEFAULT 0,
    summary  INTEGER -- the last plan in the summary that it went into
) STRICT;
CREATE INDEX plans_by_summary ON plans (project, summary) WHERE was_run;
CREATE INDEX plans_by_chat ON plans (chat_id, project);

CREATE TABLE jobs (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    handle     TEXT NOT NULL UNIQUE,
    project    TEXT NOT NULL REFERENCES projects ON DELETE CASCADE,
    title      TEXT NOT NULL,
    requester  INTEGER NOT NULL REFERENCES users,
    agent      TEXT NOT NULL REFERENCES agents,
    resource   TEXT REFERENCES resources,
    plan_id    INTEGER REFERENCES plans,
    branch     TEXT NOT NULL,
    cap        INTEGER NOT NULL,
    status     TEXT NOT NULL,
    rev        INTEGER NOT NULL DEFAULT 0,
    template   TEXT NOT NULL,
    progress   TEXT NOT NULL,
    facts      TEXT NOT NULL,
    created_at INTEGER NOT NULL,
    updated_at INTEGER NOT NULL,
    builds_on  TEXT NOT NULL DEFAULT '[]',
    is_quiet   INTEGER NOT NULL DEFAULT 0,
    reverts    INTEGER,
    cap_tokens INTEGER,
    max_concurrency INTEGER
) STRICT;
CREATE INDEX jobs_by_status ON jobs (status);
CREATE INDEX jobs_by_project ON jobs (project);
CREATE INDEX jobs_queued ON jobs (project) WHERE status = 'queued';
CREATE INDEX jobs_by_plan ON jobs (plan_id) WHERE plan_id IS NOT NULL;

-- Apart from the job, whose row is rewritten at every step.
CREATE TABLE briefs (
    job_id     INTEGER PRIMARY KEY REFERENCES jobs ON DELETE CASCADE,
    text       TEXT NOT NULL,
    background TEXT NOT NULL
) STRICT;

CREATE TABLE dispatch_keys (
    job_id  INTEGER PRIMARY KEY REFERENCES jobs ON DELETE CASCADE,
    user_id INTEGER NOT NULL REFERENCES users,
    key     TEXT NOT NULL,
    request TEXT NOT NULL, -- a hash
    UNIQUE (user_id, key)
) STRICT;

CREATE TABLE pulls (
    job_id      INTEGER PRIMARY KEY REFERENCES jobs ON DELETE CASCADE,
    project     TEXT NOT NULL,
    opened      TEXT, -- NULL until the forge has answered
    seen        TEXT NOT NULL DEFAULT '[]',
    is_followed INTEGER NOT NULL DEFAULT 1
) STRICT;
CREATE INDEX pulls_followed ON pulls (project) WHERE is_followed;

-- A row goes once the job no longer waits.
CREATE TABLE job_waits (
    job_id INTEGER NOT NULL REFERENCES jobs ON DELETE CASCADE,
    on_job INTEGER NOT NULL REFERENCES jobs ON DELETE CASCADE,
    PRIMARY KEY (job_id, on_job)
) STRICT;
CREATE INDEX job_waits_by_target ON job_waits (on_job);

CREATE TABLE job_notes (
    id       INTEGER PRIMARY KEY,
    job_id   INTEGER NOT NULL REFERENCES jobs ON DELETE CASCADE,
    author   TEXT NOT NULL,
    text     TEXT NOT NULL,
    follow_up INTEGER, -- the job that it started
    question TEXT -- the agent's, if this is the answer to one
) STRICT;
CREATE INDEX job_notes_by_job ON job_notes (job_id);

CREATE TABLE runs (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    job_id     INTEGER NOT NULL REFERENCES jobs ON DELETE CASCADE,
    stage      TEXT NOT NULL,
    agent      TEXT, -- NULL for a test gate
    executor   TEXT,
    version    TEXT,
    status     TEXT NOT NULL,
    commit_id  TEXT NOT NULL,
    left_at    TEXT, -- the commit that it ended with
    started_at INTEGER NOT NULL,
    ended_at   INTEGER,
    output     TEXT NOT NULL DEFAULT '',
    log        TEXT NOT NULL DEFAULT '',
    brief      TEXT NOT NULL
) STRICT;
CREATE INDEX runs_by_job ON runs (job_id);

CREATE TABLE entries (
    id     INTEGER PRIMARY KEY,
    run_id INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    kind   TEXT NOT NULL,
    text   TEXT NOT NULL
) STRICT;
CREATE INDEX entries_by_run ON entries (run_id);

CREATE TABLE gate_results (
    project TEXT NOT NULL REFERENCES projects ON DELETE CASCADE,
    key     TEXT NOT NULL, -- a hash of the tree, the command and the sandbox's settings
    at      INTEGER NOT NULL,
    result  TEXT NOT NULL,
    PRIMARY KEY (project, key)
) STRICT;
CREATE INDEX gate_results_by_age ON gate_results (at);

CREATE TABLE decisions (
    id          INTEGER PRIMARY KEY AUTOINCREMENT,
    handle      TEXT NOT NULL UNIQUE,
    kind        TEXT NOT NULL,
    project     TEXT REFERENCES projects ON DELETE CASCADE,
    subject     TEXT NOT NULL,
    bound_to    TEXT NOT NULL,
    rule        TEXT NOT NULL,
    votes       TEXT NOT NULL DEFAULT '[]', -- who has approved so far
    remind_at   INTEGER,
    escalate_at INTEGER,
    options     TEXT NOT NULL,
    question    TEXT NOT NULL,
    suggestions TEXT NOT NULL DEFAULT '[]', -- answers in words, to pick from
    asked_at    INTEGER NOT NULL,
    closed_at   INTEGER, -- with no answer: withdrawn
    answer      TEXT,
    answered_by TEXT,
    note        TEXT
) STRICT;
CREATE INDEX decisions_by_subject ON decisions (subject);
CREATE UNIQUE INDEX decisions_open ON decisions (subject) WHERE closed_at IS NULL;
