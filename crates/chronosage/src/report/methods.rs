//! How a model was made, in the form of a command.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::corpus::Preparation;
use crate::model::Model;
use crate::read::{Input, Texts};
use crate::settings::Settings;

impl Model {
    /// The command that repeats the fit. Without the texts it has capitals for their files, and no stop word.
    pub(super) fn command(&self, texts: Option<Texts>) -> String {
        let header = &self.header;
        let mut words = vec!["chronosage".into(), "fit".into()];
        let additions = &header.outline.additions;
        words.extend(self.files(texts.filter(|_| additions.is_empty())));
        let topics = additions.first().map(|first| first.first_topic).or(header.settings.topics);
        let mut preparation = header.outline.preparation.clone();
        if texts.is_none() && !preparation.extra_stop_words.is_empty() {
            preparation.extra_stop_words = vec!["EXTRA-STOP-WORDS".into()];
        }
        if !std::mem::take(&mut preparation.keywords).topics().is_empty() {
            words.extend(["--keywords", "KEYWORDS"].map(String::from));
        }
        let pairs = [
            (json!(header.outline.input), json!(Input::default())),
            (json!(preparation), json!(Preparation::default())),
            (json!(Settings { topics, ..header.settings.clone() }), json!(Settings::default())),
        ];
        for (used, usual) in &pairs {
            for (name, value) in
                used.as_object().into_iter().flatten().filter(|(name, value)| usual[name] != **value)
            {
                for value in value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice) {
                    words.push(format!("--{}", name.replace('_', "-")));
                    words.extend(match value {
                        Value::Bool(_) => None,
                        Value::String(text) => Some(text.clone()),
                        number => Some(number.to_string()),
                    });
                }
            }
        }
        let pipeline = &header.outline.pipeline;
        if pipeline.has_own_stop_words {
            words.extend(
                ["--stop-words", if pipeline.stop_words.is_empty() { "none" } else { "stop-words.txt" }]
                    .map(String::from),
            );
        }
        words.extend(["-o", "topics.model"].map(String::from));
        let fit = words.iter().map(|word| for_shell(word)).collect::<Vec<_>>().join(" ");
        match additions.len() {
            0 => fit,
            1 => format!("{fit}; chronosage update topics.model NEW-TEXTS -o topics.model"),
            count => {
                format!("{fit}; chronosage update topics.model NEW-TEXTS -o topics.model  # {count} times")
            }
        }
    }

    /// The inputs, and the options that name files beside them.
    fn files(&self, texts: Option<Texts>) -> Vec<String> {
        let inputs = texts.map_or_default(Texts::paths);
        let input = texts.map_or_default(Texts::input);
        let beside: Vec<(&str, &Path)> = input.side_files().collect();
        let folder =
            private_folder(inputs.iter().map(PathBuf::as_path).chain(beside.iter().map(|file| file.1)));
        let shown = |path: &Path| path.strip_prefix(&folder).unwrap_or(path).to_string_lossy().into_owned();
        let mut words: Vec<String> = inputs.iter().map(|path| shown(path)).collect();
        words.extend(inputs.is_empty().then(|| "TEXTS".into()));
        for option in &self.header.outline.file_options {
            let given = beside.iter().find(|file| file.0 == option);
            words.extend([
                format!("--{option}"),
                given.map_or_else(|| option.to_uppercase(), |file| shown(file.1)),
            ]);
        }
        words
    }
}

/// The deepest folder that holds all the absolute paths. Where it lies is nobody else's business.
fn private_folder<'a>(paths: impl Iterator<Item = &'a Path>) -> PathBuf {
    let parents: Vec<&Path> = paths.filter(|path| path.is_absolute()).filter_map(Path::parent).collect();
    let holds_all = |folder: &&Path| parents.iter().all(|parent| parent.starts_with(folder));
    parents.first().and_then(|first| first.ancestors().find(holds_all)).map_or_default(Path::to_path_buf)
}

fn for_shell(word: &str) -> String {
    let is_plain = !word.is_empty() && word.chars().all(|c| c.is_alphanumeric() || "-_./%,".contains(c));
    if is_plain { word.into() } else { format!("'{}'", word.replace('\'', r"'\''")) }
}
