//! Sorts a message into one of the eight intents. In doubt it picks none.

use serde::Deserialize;
use snug_core::error::Result;
use snug_schemas::{
    full::chat::{ChatStep, Intent},
    text::{Units, prefix, shortened},
};

use crate::{
    facts::Facts,
    history,
    prompt::{fence, prompt},
    turn::Turn,
};

const PROMPT: &str = include_str!("../prompts/classify.md");
const SCHEMA: &str = include_str!("../prompts/classify.json");
const LEAST_CONFIDENCE: f64 = 0.4;
const UNSURE: &str = "I am not sure what you would like. Is it a question about the app's data, a change to \
                      that data, a change to the app itself, or something for a connected service?";

#[derive(Clone, Copy, PartialEq)]
pub enum Lane {
    Data,
    Builder,
    Provider,
    Answer,
}

impl Lane {
    pub fn of(intent: Intent) -> Self {
        match intent {
            Intent::DataRead | Intent::DataWrite => Self::Data,
            Intent::SchemaChange | Intent::AppChange => Self::Builder,
            Intent::ProviderRead | Intent::ProviderWrite => Self::Provider,
            Intent::AppQuestion | Intent::Other => Self::Answer,
        }
    }
}

pub enum Verdict {
    Sure(Intent),
    /// What to ask the user.
    Unsure(String),
}

pub async fn classify(turn: &Turn<'_>, facts: &Facts) -> Result<Verdict> {
    let tables = facts
        .data
        .tables()?
        .into_iter()
        .map(|table| format!("{}({})", name(&table.name), names(&table.columns)));
    let titles = facts.docs.iter().map(|doc| doc.title.as_ref().unwrap_or(&doc.slug));
    let slots = facts.connections.iter().map(|connection| &connection.slot);
    let lines = [
        ("App", name(&facts.app.name)),
        ("Tables", shortened(&tables.collect::<Vec<_>>().join(", "), 2000)),
        ("Docs", names(titles)),
        ("Connections", names(slots)),
    ];
    let about: String = lines
        .iter()
        .filter(|(_, text)| !text.is_empty())
        .map(|(label, text)| format!("{label}: {text}\n"))
        .collect();
    let request = about
        + &history::recall(&facts.history, 2, None)
        + &fence("user_message", &shortened(turn.text, 2000));
    let said = turn.model(ChatStep::Routing, "classify", prompt(PROMPT, request, Some(SCHEMA))).await?;
    Ok(judge(said.object().as_ref().map_or("", |object| object.get())))
}

fn judge(json: &str) -> Verdict {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Said {
        intent: Intent,
        confidence: f64,
        clarification: Option<Units<1, 300>>,
    }
    match serde_json::from_str(json) {
        Ok(Said { clarification: Some(question), .. }) => Verdict::Unsure(question.into_string()),
        Ok(Said { intent, confidence: LEAST_CONFIDENCE..=1.0, .. }) => Verdict::Sure(intent),
        _ => Verdict::Unsure(UNSURE.to_owned()),
    }
}

/// A column's name can come from a stranger's spreadsheet, so it gets no room for a sentence.
fn name(text: &str) -> String {
    prefix(text, 40).replace(|it: char| !it.is_alphanumeric() && !"_-".contains(it), " ")
}

fn names<'a>(texts: impl IntoIterator<Item = &'a String>) -> String {
    texts.into_iter().take(40).map(|text| name(text)).collect::<Vec<_>>().join(", ")
}
