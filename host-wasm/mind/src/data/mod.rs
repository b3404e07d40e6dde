//! The data lane: questions about an app's rows, and changes to them. The model never sees the app's code.

mod cell;
mod change;
mod diff;
mod figures;
mod held;
mod question;
mod replay;
mod samples;
mod scratch;

use serde::de::DeserializeOwned;
use snug_core::{app_db::sql_text::quote, error::Result};
use snug_schemas::{full::chat::ChatStep, text::shortened};

pub use self::{
    change::{Effect, change, undo},
    held::Held,
    question::question,
    scratch::{Scratch, Table},
};
use crate::{
    classify::Lane,
    facts::Facts,
    prompt::{fence, follow, prompt},
    turn::Turn,
};

/// The first, and two more with the error of the one before.
const TRIES: usize = 3;
const RETRY: &str = include_str!("../../prompts/sql-retry.md");

/// What is wrong with something that the model wrote, in words for the model.
pub type Tried<T> = std::result::Result<T, String>;

/// One kind of SQL that the model can be asked for.
struct Task {
    step: ChatStep,
    purpose: &'static str,
    prompt: &'static str,
    schema: &'static str,
    max_tokens: Option<u32>,
}

/// Asks until `run` takes what the model wrote, and otherwise gives the last error.
async fn ask_for_sql<Said: DeserializeOwned, T>(
    turn: &Turn<'_>,
    facts: &Facts,
    task: Task,
    run: impl Fn(Said) -> Tried<T>,
) -> Result<Tried<T>> {
    let request = [
        facts.data.schema()?,
        if facts.is_linked { String::new() } else { samples::samples(&facts.data)? },
        facts.today.clone(),
        facts.earlier(Lane::Data),
        fence("user_message", turn.text),
    ];
    let mut prompt = prompt(task.prompt, request.concat(), Some(task.schema));
    prompt.max_output_tokens = task.max_tokens;
    let mut cause = String::new();
    for _ in 0..TRIES {
        let said = turn.model(task.step, task.purpose, prompt.clone()).await?;
        if said.is_cut {
            return Ok(Err("the model ran out of tokens in mid-reply; ask for less at once".to_owned()));
        }
        let read = said.object().and_then(|object| serde_json::from_str(object.get()).ok());
        match read
            .ok_or_else(|| "the reply is not the JSON object that was asked for".to_owned())
            .and_then(&run)
        {
            Ok(value) => return Ok(Ok(value)),
            Err(error) => cause = shortened(&error, 500),
        }
        follow(&mut prompt, said.answer(), &(fence("errors", &cause) + RETRY));
    }
    Ok(Err(cause))
}

fn quote_all(names: &[String]) -> String {
    names.iter().map(|name| quote(name)).collect::<Vec<_>>().join(", ")
}

/// "1 row", "2 rows".
fn rows(count: usize) -> String {
    format!("{count} row{}", if count == 1 { "" } else { "s" })
}
