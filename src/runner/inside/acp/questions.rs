//! Answers what an agent asks, and puts to a person what only a person can answer.

use serde_json::{Map, Value, json};

use super::{Session, list};
use crate::runner::protocol::Question;

/// The sandbox already bounds what these can do.
const ROUTINE: [&str; 9] =
    ["read", "edit", "delete", "move", "search", "execute", "think", "fetch", "switch_mode"];

impl Session<'_> {
    /// `None` for a method that we do not have.
    pub(super) async fn answer(&mut self, method: &str, params: &Value) -> Option<Value> {
        Some(match method {
            "session/request_permission" => self.permit(params).await,
            "elicitation/create" => match self.fill_in(params).await {
                Some(content) => json!({"action": "accept", "content": content}),
                None => json!({"action": "decline"}),
            },
            "_x.ai/ask_user_question" => match self.answer_grok(params).await {
                Some(answers) => json!({"outcome": "accepted", "answers": answers}),
                None => json!({"outcome": "cancelled"}),
            },
            _ => return None,
        })
    }

    async fn permit(&mut self, params: &Value) -> Value {
        let call = self.record.call(&params["toolCall"], &self.uplink.reporter);
        let is_allowed = self.task.plans
            || ROUTINE.contains(&call.kind.as_str())
            || self.uplink.ask(Question { text: call.describe(), options: None }).await.is_some();
        self.was_denied |= !is_allowed;
        // Ids differ between agents. Kinds do not.
        let kinds = if is_allowed {
            ["allow_once", "allow_always"]
        } else {
            ["reject_once", "reject_always"]
        };
        match kinds
            .into_iter()
            .find_map(|kind| list(&params["options"]).find(|option| option["kind"] == kind))
        {
            Some(option) => {
                json!({"outcome": {"outcome": "selected", "optionId": option["optionId"]}})
            }
            None => json!({"outcome": {"outcome": "cancelled"}}),
        }
    }

    /// A planner asks in its answer instead.
    async fn choose(&mut self, text: String, options: Vec<String>) -> Option<String> {
        if self.task.plans {
            None
        } else {
            self.uplink.ask(Question { text, options: Some(options) }).await
        }
    }

    /// One question for each field of a form.
    async fn fill_in(&mut self, params: &Value) -> Option<Map<String, Value>> {
        let fields = params["requestedSchema"]["properties"].as_object()?;
        let has_choices = fields.values().any(|field| !choices(field).is_empty());
        let mut content = Map::new();
        for (name, field) in fields {
            let choices = choices(field);
            // Such a field only takes an answer that is not among the choices, as a reply does here.
            if has_choices
                && choices.is_empty()
                && !list(&params["requestedSchema"]["required"]).any(|needed| needed == name)
            {
                continue;
            }
            let parts = [&params["message"], &field["title"], &field["description"]];
            let text = parts.into_iter().filter_map(Value::as_str).collect::<Vec<_>>().join("\n");
            let said =
                self.choose(text, choices.iter().map(|(label, _)| label.clone()).collect()).await?;
            let chosen = choices.into_iter().find(|(label, _)| label.eq_ignore_ascii_case(&said));
            let value = chosen.map_or_else(|| said.as_str().into(), |(_, value)| value);
            let value = match field["type"].as_str() {
                Some("array") => json!([value]),
                Some("number" | "integer") => said.parse().map_or(value, Value::Number),
                _ => value,
            };
            content.insert(name.clone(), value);
        }
        Some(content)
    }

    async fn answer_grok(&mut self, params: &Value) -> Option<Map<String, Value>> {
        let mut answers = Map::new();
        for asked in list(&params["questions"]) {
            let text = asked["question"].as_str()?.to_owned();
            let labels = list(&asked["options"])
                .filter_map(|option| option["label"].as_str().map(String::from));
            answers.insert(text.clone(), json!([self.choose(text, labels.collect()).await?]));
        }
        Some(answers)
    }
}

/// Each one's label and value.
fn choices(field: &Value) -> Vec<(String, Value)> {
    let field = field.get("items").unwrap_or(field);
    let titled = list(&field["oneOf"])
        .chain(list(&field["anyOf"]))
        .map(|option| (option.get("title").unwrap_or(&option["const"]), &option["const"]));
    let all = titled.chain(list(&field["enum"]).map(|value| (value, value)));
    let yes_or_no =
        [("Yes", true), ("No", false)].map(|(label, value)| (label.to_owned(), value.into()));
    let all = all.filter_map(|(label, value)| Some((label.as_str()?.to_owned(), value.clone())));
    all.chain(yes_or_no.into_iter().filter(|_| field["type"] == "boolean")).collect()
}
