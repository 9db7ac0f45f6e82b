//! Asks the admins about a newcomer, and acts on their answer.

use anyhow::Result;
use channels::Person;

use crate::chats::Chat;
use crate::decisions::{self, Choice, Kind, Question, Rule};
use crate::ids::{NewcomerId, Subject};
use crate::notices::{self, News, Origin};
use crate::people::{self, Actor, Role, newcomers};
use crate::store::Tx;

/// Returns whether they were asked. That happens once for each person.
pub async fn ask(tx: &mut Tx, chat: &Chat, person: &Person) -> Result<bool> {
    let Some(id) = newcomers::note(tx, &chat.channel, person, chat.id).await? else {
        return Ok(false);
    };
    let (subject, name) = (Subject::Newcomer(id), newcomers::get(tx.db(), id).await?.name);
    let question = Question {
        kind: Kind::Admission,
        project: None,
        subject,
        bound_to: &format!("{}:{}", chat.channel, person.id),
        options: &[Choice::AdmitOperator, Choice::AdmitViewer, Choice::Deny],
        text: text!("ask-admit", name = name, channel = &chat.channel, id = &person.id),
        rule: Rule::for_role(Role::Admin),
    };
    decisions::ask(tx, question).await?;
    if !chat.direct {
        notices::show(tx, &Origin { chat: chat.id, message: None }, people::OWNER, subject).await?;
    }
    let admins = people::with_role(tx.db(), Role::Admin).await?;
    notices::show_directly(tx, subject, None, &admins).await.map(|()| true)
}

pub async fn settle(tx: &mut Tx, admin: &Actor, id: NewcomerId, choice: Choice) -> Result<()> {
    if choice != Choice::Deny {
        let newcomer = newcomers::get(tx.db(), id).await?;
        let role = if choice == Choice::AdmitOperator { Role::Operator } else { Role::Viewer };
        let user = newcomers::admit(tx, admin, &newcomer, role).await?.user;
        let welcome = text!("admitted", name = user.name, role = role.text());
        notices::reply(tx, &Origin { chat: newcomer.chat_id, message: None }, welcome).await?;
    }
    notices::touch(tx, Subject::Newcomer(id), None, News::Urgent).await
}

/// They have paired with a code meanwhile.
pub async fn withdraw(tx: &mut Tx, actor: &Actor, person: &Person) -> Result<()> {
    let Some(id) = newcomers::find(tx.db(), &actor.via, person).await? else { return Ok(()) };
    decisions::withdraw(tx, actor.by(), Subject::Newcomer(id)).await?;
    notices::touch(tx, Subject::Newcomer(id), None, News::Urgent).await
}
