//! How a model was made, in the form of a command.

use serde_json::{Value, json};

use crate::corpus::Preparation;
use crate::model::Model;
use crate::read::Input;
use crate::settings::Settings;

impl Model {
    /// The command that repeats the fit, given the names of its inputs.
    pub(super) fn command(&self, inputs: &[String]) -> String {
        let header = &self.header;
        let mut words = vec!["chronosage".into(), "fit".into()];
        words.extend(if inputs.is_empty() { vec!["TEXTS".into()] } else { inputs.to_vec() });
        let pairs = [
            (json!(header.outline.input), json!(Input::default())),
            (json!(header.outline.preparation), json!(Preparation::default())),
            (json!(header.settings), json!(Settings::default())),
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
        words.iter().map(|word| for_shell(word)).collect::<Vec<_>>().join(" ")
    }
}

fn for_shell(word: &str) -> String {
    let is_plain = !word.is_empty() && word.chars().all(|c| c.is_alphanumeric() || "-_./%,".contains(c));
    if is_plain { word.into() } else { format!("'{}'", word.replace('\'', r"'\''")) }
}
