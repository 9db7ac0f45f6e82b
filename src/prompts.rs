//! Every text that goes to a model, from the templates in `prompts/`.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use minijinja::syntax::SyntaxConfig;
use minijinja::value::Serde;
use minijinja::{Environment, UndefinedBehavior};
use serde::{Deserialize, Serialize};

static TEMPLATES: LazyLock<Environment<'static>> = LazyLock::new(|| {
    let mut templates = Environment::new();
    templates.set_syntax(
        SyntaxConfig::builder().trim_blocks(true).build().expect("the default delimiters"),
    );
    templates.set_undefined_behavior(UndefinedBehavior::Strict);
    let notes: BTreeMap<String, String> =
        serde_saphyr::from_str(include_str!("../prompts/notes.yaml")).expect("notes.yaml");
    let files = [
        ("lite", include_str!("../prompts/lite.md.j2")),
        ("brief", include_str!("../prompts/brief.md.j2")),
        ("planner", include_str!("../prompts/planner.md.j2")),
        ("planner_turn", include_str!("../prompts/planner_turn.md.j2")),
        ("adviser", include_str!("../prompts/adviser.md.j2")),
        ("job", include_str!("../prompts/job.md.j2")),
        ("instructions", include_str!("../prompts/instructions.md.j2")),
    ];
    for (name, source) in
        files.map(|(name, source)| (name.to_owned(), source.to_owned())).into_iter().chain(notes)
    {
        templates.add_template_owned(name, source).expect("a valid template");
    }
    templates
});

static TOOLS: LazyLock<BTreeMap<String, ToolSpec>> = LazyLock::new(|| {
    serde_saphyr::from_str(include_str!("../prompts/tools.yaml")).expect("tools.yaml")
});

#[derive(Deserialize)]
pub struct ToolSpec {
    pub description: String,
    pub parameters: serde_json::Value,
}

/// `prompt!("more_files", count = 3)`
macro_rules! prompt {
    ($name:literal $(, $key:ident = $value:expr)* $(,)?) => {
        $crate::prompts::render($name, serde_json::json!({ $((stringify!($key)): $value),* }))
    };
}

/// The templates are part of the binary, so a mistake in one is a bug and panics.
pub fn render(name: &str, context: impl Serialize) -> String {
    let rendered =
        TEMPLATES.get_template(name).and_then(|template| template.render(Serde(context)));
    rendered.unwrap_or_else(|error| panic!("prompt {name}: {error:#}"))
}

pub fn tool(name: &str) -> &'static ToolSpec {
    &TOOLS[name]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_prompt_is_used_and_given_its_variables() {
        let call = regex::Regex::new(r#"prompt!\(\s*"(\w+)"([^;]*)"#).unwrap();
        let source = crate::sources("rs").join("\n");
        for (name, template) in TEMPLATES.templates() {
            let starts = source.match_indices("prompt!(").map(|(at, _)| at);
            let calls: Vec<_> = starts
                .filter_map(|at| call.captures_at(&source, at))
                .filter(|call| &call[1] == name)
                .collect();
            let is_included = TEMPLATES
                .templates()
                .any(|(_, other)| other.source().contains(&format!("include \"{name}\"")));
            assert!(is_included || !calls.is_empty(), "{name} is not used");
            for variable in template.undeclared_variables(false) {
                assert!(
                    calls.iter().all(|call| call[2].contains(&format!("{variable} ="))),
                    "{name} needs {variable}"
                );
            }
        }
    }
}
