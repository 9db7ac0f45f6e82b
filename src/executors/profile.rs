//! How each agent program is started and set up, as data in `profiles/`.
//!
//! A profile's layers are merged: `always`, then the one for its resource's flavor, then `planner`.
//! In them `{url}`, `{token}` and `{model}` are filled in. With no model, a value that is only `{model}` goes.

use std::collections::{BTreeMap, HashMap};

use anyhow::Result;
use include_dir::{Dir, include_dir};
use serde::Deserialize;
use serde_json::Value;

use crate::catalog::agents::Executor;
use crate::catalog::resources::Flavor;
use crate::egress::Host;
use crate::runner::{Files, GATEWAY};

static PROFILES: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/src/executors/profiles");

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Profile {
    pub program: Option<String>,
    pub package: Option<Package>,
    /// When it runs on a resource.
    pub needs_model: bool,
    pub mode: Option<String>,
    /// What holds a repository's hooks and plugins, where no setting turns them off.
    pub hide: Vec<String>,
    always: Value,
    planner: Value,
    pub gateway: HashMap<Flavor, Value>,
    pub login: Option<Subscription>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Package {
    pub registry: String,
    pub name: String,
    #[serde(default)]
    pub extras: String,
    pub tested: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Subscription {
    /// Where the agent keeps the login, below its home.
    pub file: String,
    /// The parts of that file that are the login, where it may hold other credentials too.
    pub keys: Option<Vec<String>>,
    /// Takes a long-lived token instead.
    pub variable: Option<String>,
    pub hosts: Vec<Host>,
    /// The first whose program is there is used.
    pub sign_in: Vec<Vec<String>>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    pub args: Vec<String>,
    env: BTreeMap<String, Value>,
    files: BTreeMap<String, Value>,
    pub meta: Value,
}

impl Executor {
    pub fn profile(self) -> &'static Profile {
        static READ: [std::sync::OnceLock<Profile>; 16] =
            [const { std::sync::OnceLock::new() }; 16];
        let own = if self.is_acp() { self } else { Self::Acp };
        READ[own as usize].get_or_init(|| {
            let source =
                PROFILES.get_file(format!("{own}.yaml")).expect("every executor has a profile");
            serde_saphyr::from_slice(source.contents()).expect("profiles are tested")
        })
    }
}

impl Profile {
    /// `gateway` is the resource's flavor and the run's token.
    pub fn settings(
        &self,
        gateway: Option<(Flavor, &str)>,
        model: Option<&str>,
        plans: bool,
    ) -> Result<Settings> {
        let mut merged = Value::Object(Default::default());
        let for_flavor = gateway.and_then(|(flavor, _)| self.gateway.get(&flavor));
        for layer in
            [Some(&self.always), for_flavor, plans.then_some(&self.planner)].into_iter().flatten()
        {
            merge(&mut merged, layer);
        }
        let token = gateway.map_or("", |(_, token)| token);
        // The model comes last, so that its name stays text.
        let fill = |text: &str| {
            text.replace("{url}", GATEWAY)
                .replace("{token}", token)
                .replace("{model}", model.unwrap_or_default())
        };
        Ok(serde_json::from_value(filled(merged, &fill))?)
    }
}

fn merge(below: &mut Value, above: &Value) {
    match (below, above) {
        (_, Value::Null) => {}
        (Value::Object(below), Value::Object(above)) => above
            .iter()
            .for_each(|(key, value)| merge(below.entry(key).or_insert(Value::Null), value)),
        (below, above) => *below = above.clone(),
    }
}

fn filled(value: Value, fill: &dyn Fn(&str) -> String) -> Value {
    match value {
        Value::String(text) => fill(&text).into(),
        Value::Array(items) => items.into_iter().map(|item| filled(item, fill)).collect(),
        Value::Object(fields) => {
            let fields = fields.into_iter().map(|(key, value)| (fill(&key), filled(value, fill)));
            Value::Object(fields.filter(|(_, value)| value != "").collect())
        }
        other => other,
    }
}

impl Settings {
    pub fn variables(&self) -> impl Iterator<Item = (String, String)> {
        self.env.iter().map(|(name, value)| {
            (name.clone(), value.as_str().map_or_else(|| value.to_string(), String::from))
        })
    }

    /// JSON serves for YAML too.
    pub fn files(&self) -> Result<Files> {
        let write = |(path, value): (&String, &Value)| {
            Ok((
                path.clone(),
                if path.ends_with(".toml") { toml::to_string(value)? } else { value.to_string() },
            ))
        };
        self.files.iter().map(write).collect()
    }
}

#[cfg(test)]
mod tests {
    use clap::ValueEnum;

    use super::*;

    #[test]
    fn every_profile_hands_over_the_gateway_and_keeps_a_models_name_as_text() {
        for executor in Executor::value_variants() {
            let profile = executor.profile();
            assert!(!profile.gateway.is_empty(), "{executor}");
            for flavor in profile.gateway.keys() {
                let settings =
                    profile.settings(Some((*flavor, "TOKEN")), Some("m\"\n{token}"), true).unwrap();
                let files = settings.files().unwrap();
                let all = format!(
                    "{:?}",
                    (&settings.args, settings.variables().collect::<Vec<_>>(), &files)
                );
                assert!(
                    [GATEWAY, "TOKEN", "n{token}"].iter().all(|part| all.contains(part)),
                    "{executor}: {all}"
                );
                for (path, content) in files.iter().filter(|(path, _)| path.ends_with(".toml")) {
                    assert!(content.parse::<toml::Table>().is_ok(), "{path}");
                }
            }
        }
    }
}
