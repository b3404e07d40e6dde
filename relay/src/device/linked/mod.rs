//! The relay's side of a linked device: the helper program, linking, and what is read from it.

mod answers;
mod helpers;
mod process;

use std::{env, path::PathBuf};

pub use answers::{hear, identities};
pub use helpers::{Helper, Helpers};
use snug_schemas::{
    linked::{Events, LinkState, Pairing, Route, SessionStatus},
    relay::PairingStep,
};

use super::{Record, pairing::Attempt};
use crate::{
    Error, Result,
    remote::qr,
    secret::random_hex,
    store::{
        record::{self, Recorded, State},
        secrets::Values,
    },
};

const LINK_ID_BYTES: usize = 5;

/// The provider's helper: beside this program, or else on `PATH`.
pub fn program(provider: &str) -> Result<PathBuf> {
    let name = format!("snug-{provider}");
    let beside = env::current_exe().ok().and_then(|own| which::which(own.with_file_name(&name)).ok());
    beside.or_else(|| which::which_global(&name).ok()).ok_or_else(|| {
        Error::Setup(format!(
            "the helper program {name} is neither beside the relay nor on PATH; `./x {provider}` builds and installs it"
        ))
    })
}

pub fn is_link_id(text: &str) -> bool {
    text.len() == 2 * LINK_ID_BYTES && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// Spec §20.6 and §20.7.
pub fn disclosures(provider: &str) -> Vec<String> {
    vec![
        format!(
            "This is not an official client. Using one may break the terms of {provider}, and your account can be \
             banned for it. Sends are spaced out, which is no guarantee."
        ),
        "The app can read all of your chats. The people in them have not agreed to this, and what they wrote \
         goes to your model's provider when the app asks the model."
            .into(),
        "Names, ids and phone numbers are replaced before a model sees them. That stops careless leaks, not a \
         hostile app. Disguised text, nicknames, names of two letters, and people who are in none of your chats can get through."
            .into(),
        "Each message is sent only after you confirm it. Nothing can be allowed in advance.".into(),
        "The link's keys and your messages are kept unencrypted on the relay's computer, until you unlink or \
         revoke."
            .into(),
    ]
}

pub(super) async fn pair(
    attempt: &mut Attempt<'_>,
    helpers: &Helpers,
    is_first: bool,
) -> Result<PairingStep> {
    if is_first {
        // A helper gives its token out once, so each attempt has a new store.
        let mut values = Values::new();
        Record {
            link_id: Some(random_hex::<LINK_ID_BYTES>()),
            link_begun_at: Some(record::now()),
            ..Record::default()
        }
        .put(&mut values);
        attempt.keep(values).await?;
    }
    let record = Record::of(&attempt.values);
    let helper = helpers.get(record.link().ok_or(Error::Stale)?).await?;
    if is_first {
        helper.wizard::<Pairing>(Route::PairStart).await?;
    }
    if !attempt.issued("").keys().all(|field| attempt.values.contains_key(field)) {
        match helper.wizard(Route::PairStatus).await? {
            // It is stored before it is verified, since it cannot be had again.
            Pairing { token: Some(token), .. } => {
                let mut values = attempt.issued(&token);
                record.put(&mut values);
                attempt.keep(values).await?;
            }
            Pairing { state: LinkState::Waiting, .. } => {
                let code = helper.wizard::<Pairing>(Route::PairQr).await?.qr.map(qr::link).transpose()?;
                return Ok(code.map_or(PairingStep::Wait, PairingStep::Scan));
            }
            // Another window that shows this attempt has just been given the token.
            Pairing { state: LinkState::Linked, .. } => return Ok(PairingStep::Wait),
            Pairing { .. } => return Err(ended(helper.wizard(Route::SessionStatus).await?)),
        }
    }
    let status: SessionStatus = helper.wizard(Route::SessionStatus).await?;
    if status.state != LinkState::Linked {
        return Err(ended(status));
    }
    let (_, headers) = attempt.signed(&attempt.values, Route::Events.pattern())?;
    helper.call::<Events>(Route::Events, "", headers).await?;
    let mut values = attempt.values.clone();
    Record { status: State::Connected, link_verified_at: Some(record::now()), ..record }.put(&mut values);
    attempt.keep(values).await.map(|()| PairingStep::Connected)
}

fn ended(status: SessionStatus) -> Error {
    let detail = status.sync.detail.map(|detail| format!(" ({})", detail.trim_end_matches('.')));
    Error::Device(format!("the link was not made{}; try again", detail.unwrap_or_default()))
}
