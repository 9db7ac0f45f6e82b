//! The translations. Each language is parsed when it is first spoken.

use std::sync::OnceLock;

use fluent_bundle::concurrent::FluentBundle;
use fluent_bundle::{FluentArgs, FluentResource};
use include_dir::{Dir, include_dir};

use super::{CODE_MARK, LANGUAGES};

type Bundle = FluentBundle<FluentResource>;

static SOURCES: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/src/text/locales");
static BUNDLES: [OnceLock<Bundle>; LANGUAGES.len()] = [const { OnceLock::new() }; LANGUAGES.len()];

pub fn words(language: &str, key: &str, args: &FluentArgs<'_>) -> Option<String> {
    let index = LANGUAGES.iter().position(|(code, _)| *code == language)?;
    let bundle = BUNDLES[index].get_or_init(|| load(language));
    let (pattern, mut errors) = (bundle.get_message(key)?.value()?, Vec::new());
    let words = bundle.format_pattern(pattern, Some(args), &mut errors).into_owned();
    errors.is_empty().then_some(words)
}

fn load(language: &str) -> Bundle {
    let mut bundle = Bundle::new_concurrent(vec![language.parse().expect("a language code")]);
    bundle.set_use_isolating(false);
    bundle.set_transform(Some(|words| words.replace('`', CODE_MARK).into()));
    for file in SOURCES.get_dir(language).expect("a folder for each language").files() {
        let source = file.contents_utf8().expect("UTF-8").to_owned();
        let resource = FluentResource::try_new(source).expect("valid Fluent");
        bundle.add_resource(resource).expect("each key once");
    }
    bundle
}
