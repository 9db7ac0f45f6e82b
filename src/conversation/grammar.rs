//! The chat commands, as one grammar for every platform. No I/O.

use channels::{Addressed, CommandHint, Said};

use super::planner::setting::Wanted;
use super::usage::View;
use crate::decisions::Choice;
use crate::ids::{JobId, NewcomerId};
use crate::lifecycle::Order;
use crate::people::credentials;
use crate::plans::Edit;
use crate::spelling::{self, bare, first_word};
use crate::text::{Text, Voice};

/// In the order of the menu. Each has a `menu-` and a `syntax-` translation.
const NAMES: [&str; 32] = [
    "plan",
    "task",
    "run",
    "dispatch",
    "handoff",
    "status",
    "inbox",
    "jobs",
    "job",
    "diff",
    "approve",
    "reject",
    "note",
    "retry",
    "raise",
    "cancel",
    "revert",
    "pause",
    "stop",
    "accept",
    "close",
    "reopen",
    "usage",
    "use",
    "scope",
    "responder",
    "new",
    "language",
    "pair",
    "link",
    "checkpoints",
    "help",
];

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Command<'a> {
    /// Without a code, it asks for one to pair another account with.
    Pair(Option<&'a str>),
    Language(Option<&'a str>),
    Admit {
        newcomer: NewcomerId,
        choice: Choice,
    },
    Use(Option<&'a str>),
    Dispatch(&'a str),
    Revert(JobId),
    Link,
    Checkpoints(bool),
    Planning(Planning<'a>),
    Note {
        job: JobId,
        text: &'a str,
    },
    Decide {
        job: JobId,
        choice: Choice,
        reason: Option<&'a str>,
    },
    Show(Query),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Planning<'a> {
    Plan(&'a str),
    Task(Edit),
    Run,
    Order(Order),
    Handoff(&'a str),
    New,
    Scope(Option<Wanted<'a>>),
    Responder(&'a str),
}

/// The commands that change nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Query {
    Status,
    Jobs,
    Job(JobId),
    Diff(JobId),
    Inbox,
    Usage(View),
    Help,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Meaning<'a> {
    Command(Command<'a>),
    /// It was meant as a command, and is none.
    Mistake(Text),
    Talk,
}

pub fn read(said: &Said) -> Meaning<'_> {
    match (said.addressed, parse(&said.text)) {
        // `@bot retry 3 times, then fail` is not about job 3.
        (
            Addressed::Mention,
            Ok(Command::Decide { choice: Choice::Retry, reason: Some(_), .. }),
        ) => Meaning::Talk,
        // Nor is `@bot note 3 things`, though `@bot note #3 this` is.
        (Addressed::Mention, Ok(Command::Note { .. }))
            if !first_word(&said.text).1.starts_with('#') =>
        {
            Meaning::Talk
        }
        (Addressed::Command | Addressed::Mention, Ok(command)) => Meaning::Command(command),
        (Addressed::Command, Err(mistake)) => Meaning::Mistake(mistake),
        // After a mention, text is a command only if all of it parses as one.
        (Addressed::Mention | Addressed::Implied | Addressed::No, _) => Meaning::Talk,
    }
}

/// The agent and the rest, in a retry's `agent:NAME HINT`.
pub fn named_agent(hint: &str) -> Option<(&str, &str)> {
    let (_, rest) =
        hint.split_once([':', '：']).filter(|(word, _)| word.eq_ignore_ascii_case("agent"))?;
    let (name, hint) = first_word(rest);
    Some((bare(name), hint))
}

fn parse(text: &str) -> Result<Command<'_>, Text> {
    use {
        self::Planning::{Handoff, New, Plan, Responder, Run, Scope, Task},
        Command::*,
        Query::*,
    };

    let (typed, rest) = first_word(text);
    let name = typed.to_lowercase();
    let (argument, more) = first_word(rest);
    let (number, alone) = (bare(argument).parse::<JobId>().ok(), more.is_empty());
    let job = number.filter(|_| alone);
    let decide = |choice| job.map(|job| Decide { job, choice, reason: None });
    let without_arguments = |command| rest.is_empty().then_some(command);
    let order = |order| without_arguments(Planning(self::Planning::Order(order)));
    let command = match name.as_str() {
        "" => Some(Show(Help)),
        // Telegram sends `start` when a chat is opened, with the code if it was opened by a link.
        "start" if rest.is_empty() => Some(Show(Help)),
        "pair" if rest.is_empty() => Some(Pair(None)),
        "start" | "pair" => credentials::is_like_pairing_code(rest).then_some(Pair(Some(rest))),
        "language" => alone.then(|| Language(Some(bare(argument)).filter(|code| !code.is_empty()))),
        // These three are not in the menu: a card without buttons spells them out.
        "admit" => {
            let choices = [
                ("operator", Choice::AdmitOperator),
                ("viewer", Choice::AdmitViewer),
                ("no", Choice::Deny),
            ];
            let choice =
                choices.into_iter().find(|(word, _)| bare(more).eq_ignore_ascii_case(word));
            number
                .zip(choice)
                .map(|(number, (_, choice))| Admit { newcomer: NewcomerId(number.0), choice })
        }
        "allow" => decide(Choice::Allow),
        "deny" => decide(Choice::Deny),
        "use" => alone.then(|| Use(Some(bare(argument)).filter(|name| !name.is_empty()))),
        "dispatch" => (!rest.is_empty()).then_some(Dispatch(rest)),
        "plan" => Some(Planning(Plan(rest))),
        "task" => Edit::parse(rest).map(Task).map(Planning),
        "run" => without_arguments(Planning(Run)),
        "handoff" => Some(Planning(Handoff(rest))),
        "new" => without_arguments(Planning(New)),
        "scope" => match (bare(argument).to_lowercase().as_str(), bare(more)) {
            ("", _) => Some(None),
            ("project", "") => Some(Some(Wanted::Project)),
            ("global", "") => Some(Some(Wanted::Global)),
            ("team", team) if !team.contains(' ') => Some(Some(Wanted::Team(team))),
            _ => None,
        }
        .map(Scope)
        .map(Planning),
        "responder" => (!more.contains(' ')).then_some(Planning(Responder(rest))),
        "pause" => order(Order::Pause),
        "resume" => order(Order::Resume),
        "stop" => order(Order::Stop),
        "close" => order(Order::Close),
        "reopen" => order(Order::Reopen),
        "accept" => order(Order::Accept).or(decide(Choice::Accept)),
        "link" => without_arguments(Link),
        "checkpoints" | "checkpoint" => match bare(rest).to_lowercase().as_str() {
            "" | "on" => Some(Checkpoints(true)),
            "off" => Some(Checkpoints(false)),
            _ => None,
        },
        "revert" => job.map(Revert),
        "approve" => decide(Choice::Approve),
        "retry" => number.map(|job| Decide {
            job,
            choice: Choice::Retry,
            reason: (!alone).then_some(more),
        }),
        "note" => number.filter(|_| !alone).map(|job| Note { job, text: more }),
        "raise" => decide(Choice::Raise),
        "cancel" => decide(Choice::Cancel),
        "reject" => number.map(|job| Decide {
            job,
            choice: Choice::Reject,
            reason: (!alone).then_some(more),
        }),
        "status" => without_arguments(Show(Status)),
        "jobs" => without_arguments(Show(Jobs)),
        "job" => job.map(|job| Show(Job(job))),
        "diff" => job.map(|job| Show(Diff(job))),
        "inbox" => without_arguments(Show(Inbox)),
        "usage" => View::parse(rest).map(Usage).map(Show),
        "help" => without_arguments(Show(Help)),
        _ => {
            let nearest = spelling::nearest(&name, NAMES).unwrap_or_default();
            return Err(text!(
                "command-unknown",
                name = crate::clip::line(typed, 32),
                nearest = nearest
            ));
        }
    };
    command.ok_or_else(|| {
        text!(
            "command-misused",
            syntax = syntax(match name.as_str() {
                "start" => "pair",
                "checkpoint" => "checkpoints",
                "resume" => "run",
                name => name,
            })
        )
    })
}

fn syntax(name: &str) -> Text {
    Text::new(format!("syntax-{name}"))
}

fn purpose(name: &str) -> Text {
    Text::new(format!("menu-{name}"))
}

pub fn menu(voice: Voice) -> Vec<CommandHint> {
    let hint =
        |name: &str| CommandHint { name: name.to_owned(), description: purpose(name).plain(voice) };
    NAMES.map(hint).into()
}

pub fn help() -> Vec<Text> {
    let lines =
        NAMES.map(|name| text!("help-line", syntax = syntax(name), purpose = purpose(name)));
    std::iter::once(text!("help-opening")).chain(lines).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn said(addressed: Addressed, text: &str) -> Said {
        Said { addressed, ..Said::command(text) }
    }

    #[test]
    fn reads_commands_as_people_type_them() {
        let approve = Ok(Command::Decide { job: JobId(12), choice: Choice::Approve, reason: None });
        for typed in ["approve 12", "Approve #12", "APPROVE\u{a0}12.", "approve\r\n“12” "] {
            assert_eq!(parse(typed), approve, "{typed}");
        }
        assert_eq!(
            parse("reject #3: too\nbig"),
            Ok(Command::Decide { job: JobId(3), choice: Choice::Reject, reason: Some("too\nbig") })
        );
        assert_eq!(parse("use “Shop”"), Ok(Command::Use(Some("Shop"))));
    }

    #[test]
    fn a_mistake_says_what_to_type() {
        for (typed, expected) in [
            ("aprove 1", "`/approve`"),
            ("stat", "`/status`"),
            ("approve", "`/approve N`"),
            ("approve 1 2", "`/approve N`"),
        ] {
            let words = parse(typed).unwrap_err().plain(Voice::WEB);
            assert!(words.contains(expected), "{words}");
        }
    }

    #[test]
    fn after_a_mention_only_a_whole_command_is_one() {
        for text in [
            "stop using Redis",
            "cancel 3 of the emails",
            "run the linter",
            "use a map for that",
            "start refactoring",
            "start internationalisation",
        ] {
            assert_eq!(read(&said(Addressed::Mention, text)), Meaning::Talk, "{text}");
        }
        assert_eq!(
            read(&said(Addressed::Mention, "run")),
            Meaning::Command(Command::Planning(Planning::Run))
        );
        assert_eq!(read(&said(Addressed::Implied, "run")), Meaning::Talk);
        assert_eq!(read(&said(Addressed::Mention, "note 3 things are wrong")), Meaning::Talk);
    }

    #[test]
    fn every_command_has_its_help_and_parses_as_its_help_says() {
        for name in NAMES {
            let shown = syntax(name).plain(Voice::new("", None));
            let shown = shown.split('|').next().unwrap().replace(" [N]", "").replace(" [", " ");
            assert!(
                parse(
                    &shown
                        .replace('`', "")
                        .replace(" #N", " N")
                        .replace(" N", " 1")
                        .replace("pair CODE]", "pair")
                        .replace("CODE]", "ja")
                )
                .is_ok(),
                "{shown}"
            );
            assert_ne!(purpose(name).to_string(), format!("menu-{name}"));
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_task_arrives_as_it_was_typed(task in r"\S(\PC|\n){0,60}\S", gap in r"[ \n\t]{1,3}") {
            let typed = format!("dispatch{gap}{task}");
            prop_assert_eq!(parse(&typed), Ok(Command::Dispatch(&task)));
        }

        #[test]
        fn only_a_lone_number_approves(rest in r"[0-9#a -]{0,8}|\PC{0,8}") {
            if let Ok(Command::Decide { job, .. }) = parse(&format!("approve {rest}")) {
                prop_assert_eq!(rest.chars().filter(char::is_ascii_digit).collect::<String>().parse(), Ok(job.0));
                prop_assert_eq!(rest.split_whitespace().count(), 1);
            }
        }
    }
}
