//! Holds both sides of a call to GitHub's published description of its API.

use std::sync::LazyLock;

use serde_json::Value;

use super::Call;

static API: LazyLock<Value> = LazyLock::new(|| {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/tools/node_modules/api.github.com.json");
    serde_json::from_slice(&std::fs::read(path).expect("`make test` installs it")).unwrap()
});

fn resolve(part: &'static Value) -> &'static Value {
    part["$ref"].as_str().map_or(part, |name| resolve(API.pointer(&name[1..]).unwrap()))
}

pub(super) fn check(
    path: &str,
    call: &Call,
    (status, answer): &(u16, Value),
) -> Result<(), String> {
    let fits = |pattern: &str| {
        let wanted = pattern.strip_prefix("/repos/{owner}/{repo}/").unwrap_or_default().split('/');
        wanted.clone().count() == path.split('/').count()
            && wanted
                .zip(path.split('/'))
                .all(|(wanted, given)| wanted == given || wanted.starts_with('{'))
    };
    let described = API["paths"].as_object().unwrap().iter().find(|(pattern, _)| fits(pattern));
    let operation =
        &described.ok_or(format!("no path {path}"))?.1[call.method.as_str().to_lowercase()];
    for name in call.query.keys() {
        let mut parameters = operation["parameters"].as_array().into_iter().flatten();
        parameters
            .find(|parameter| resolve(parameter)["name"] == *name)
            .ok_or(format!("{path} takes no {name}"))?;
    }
    let response = resolve(
        operation["responses"]
            .get(status.to_string())
            .ok_or(format!("{path} never answers {status}"))?,
    );
    let schema = |part: &'static Value| part.pointer("/content/application~1json/schema");
    if let Some(schema) = schema(&operation["requestBody"]) {
        jsonschema::validate(schema, &call.body).map_err(|error| format!("{path}: {error}"))?;
        conforms(&call.body, schema)?;
    }
    schema(response).map_or(Ok(()), |schema| conforms(answer, schema))
}

/// The fake leaves most fields out, so this checks those that it has.
fn conforms(value: &Value, schema: &'static Value) -> Result<(), String> {
    let schema = resolve(schema);
    match (value, schema["type"].as_str().unwrap_or_default()) {
        (Value::Object(fields), "object") => fields.iter().try_for_each(|(name, field)| {
            conforms(field, schema["properties"].get(name).ok_or(format!("no field {name}"))?)
        }),
        (Value::Array(items), "array") => {
            items.iter().try_for_each(|item| conforms(item, &schema["items"]))
        }
        (Value::Null, _) if schema["nullable"] == true => Ok(()),
        (Value::String(_), "string")
            if schema["enum"].as_array().is_none_or(|known| known.contains(value)) =>
        {
            Ok(())
        }
        (Value::Number(_), "integer") | (Value::Bool(_), "boolean") => Ok(()),
        _ => Err(format!("{value} is no {schema}")),
    }
}
