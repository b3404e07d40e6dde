//! The builder: a model writes or edits an app, and the host checks it, tries it and stores it.
//!
//! Nothing is stored until a draft has passed every check, so no reply can break a working app.

mod bridge;
mod draft;
mod fault;
mod migration;
mod patch;
mod publish;
mod reply;
mod stage;
mod trial;

use snug_core::error::{Error, Result};
use snug_schemas::{
    api::{App, FailureCode, Prompt},
    full::chat::{ChatMessage, ChatStep, Intent},
    text::shortened,
};

use self::{draft::Draft, migration::Migrated, trial::Trials};
use crate::{
    classify::Lane,
    data::{Scratch, Tried},
    facts::Facts,
    history::Reply,
    prompt::{fence, follow, prompt},
    turn::Turn,
};

const PROMPT: &str = include_str!("../../prompts/build.md");
const NOT_APPLIED: &str = include_str!("../../prompts/repair-reply.md");
const APPLIED: &str = include_str!("../../prompts/repair-app.md");

const REPAIRS: usize = 2;
/// About 130,000 tokens.
const EDITABLE_BYTES: usize = 400 << 10;

/// A draft that has passed.
struct Passed {
    draft: Draft,
    /// With the bridge in it.
    html: String,
    migrated: Migrated,
}

enum Outcome {
    Passed(Box<Passed>),
    /// The model only replied, in these words.
    Untouched(String),
    Failed(String),
}

pub async fn create(turn: &Turn<'_>) -> Result<App> {
    let data = Scratch::empty(turn.host.services.platform.clock())?;
    let request = format!("Write a new app.\n{}", fence("user_message", turn.text));
    match write(turn, request, Draft::default(), &data, None).await? {
        Outcome::Passed(passed) => publish::first(turn, *passed).await,
        Outcome::Untouched(words) => {
            Err(Error::new(FailureCode::ModelFailed, format!("The model wrote no app. It said: {words}")))
        }
        Outcome::Failed(cause) => {
            Err(Error::new(FailureCode::ModelFailed, format!("No app was made. {cause}")))
        }
    }
}

pub async fn edit(turn: &Turn<'_>, facts: &Facts, intent: Intent) -> Result<ChatMessage> {
    let draft = Draft::of(&facts.code);
    let contract = facts.code.contract.iter().map(|json| format!("contract.json:\n{json}"));
    let outcome = if draft.html.len() > EDITABLE_BYTES {
        Outcome::Failed(format!("A model can edit at most {} KiB of HTML.", EDITABLE_BYTES >> 10))
    } else {
        let request = [
            "Change this app.\n".to_owned(),
            fence("app_html", &draft.html),
            facts.data.schema()?,
            fence("app_docs", &contract.collect::<String>()),
            facts.docs(),
            facts.earlier(Lane::Builder),
            fence("user_message", turn.text),
        ];
        write(turn, request.concat(), draft, &facts.data, Some(&facts.code.html)).await?
    };
    let text = match outcome {
        Outcome::Passed(passed) => return publish::next(turn, facts, intent, *passed).await,
        Outcome::Untouched(words) => format!("{words}\n\nThe app is unchanged."),
        Outcome::Failed(cause) => format!("The app is unchanged. {cause}"),
    };
    turn.finish(&facts.app.id, Reply::new(Some(intent), text)).await
}

/// `present` is the HTML that runs now, if there is any.
async fn write(
    turn: &Turn<'_>,
    request: String,
    mut draft: Draft,
    data: &Scratch,
    present: Option<&str>,
) -> Result<Outcome> {
    let mut prompt = Prompt { max_output_tokens: None, ..prompt(PROMPT, request, None) };
    let (mut trials, mut fault) = (Trials::new(turn, data, present), String::new());
    for round in 0..=REPAIRS {
        let (step, purpose) =
            if round == 0 { (ChatStep::Writing, "build") } else { (ChatStep::Repairing, "repair") };
        let said = turn.model(step, purpose, prompt.clone()).await?;
        if said.is_cut {
            let advice = "The model ran out of tokens in mid-reply. Ask for less at once, or use a model with more room.";
            return Ok(Outcome::Failed(advice.to_owned()));
        }
        let advice;
        (fault, advice) = match reply::sections(said.answer()).and_then(|sections| draft.with(&sections)) {
            Ok(next) if round == 0 && next.is_untouched => return Ok(Outcome::Untouched(next.summary)),
            Ok(next) if next.is_untouched => ("the reply changes nothing".to_owned(), NOT_APPLIED),
            Ok(next) => {
                draft = next;
                match check(&draft, data, &mut trials).await? {
                    Ok((html, migrated)) => {
                        return Ok(Outcome::Passed(Box::new(Passed { draft, html, migrated })));
                    }
                    Err(fault) => (fault, APPLIED),
                }
            }
            Err(fault) => (fault, NOT_APPLIED),
        };
        follow(&mut prompt, said.answer(), &(fence("errors", &fault) + advice));
    }
    Ok(Outcome::Failed(format!(
        "After {} tries the model's work still had a fault: {}",
        REPAIRS + 1,
        shortened(&fault, 600)
    )))
}

async fn check(draft: &Draft, data: &Scratch, trials: &mut Trials<'_>) -> Result<Tried<(String, Migrated)>> {
    let migrated = match draft.check().and_then(|()| migration::migrate(data, &draft.migration)) {
        Ok(migrated) => migrated,
        Err(fault) => return Ok(Err(fault)),
    };
    let html = draft.page(&migrated.data.definitions()?);
    Ok(trials.judge(&html, &migrated.data).await?.map(|()| (html, migrated)))
}
