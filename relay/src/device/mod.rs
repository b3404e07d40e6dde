//! Connections that end at a device: one on the local network (spec §12.11), or a helper program
//! that is linked to an account (spec §20). Each is approved first, and paired afterwards.

mod feed;
pub(crate) mod hue;
pub(crate) mod lan;
pub(crate) mod linked;
pub(crate) mod pairing;
mod record;

use std::sync::Arc;

pub(crate) use feed::{Heard, News};
pub(crate) use record::Record;
use reqwest::dns::Resolve;
use snug_schemas::{
    connection::{Kind, Requirement, registry},
    linked::Route,
    relay::{DeviceTerms, Need},
};

use crate::store::{
    OWNER_SPACE, Store,
    record::{Recorded, State},
    secrets::Values,
};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Class {
    /// A Hue bridge.
    Bridge,
    /// Any other device on the local network. Its credential is typed.
    Lan,
    /// With the provider's key in the registry, which names the helper program.
    Linked(&'static str),
}

impl Class {
    pub fn of(requirement: &Requirement) -> Option<Self> {
        let known = || registry::find(requirement).map(|entry| entry.way(requirement.kind));
        if requirement.kind == Kind::LinkedDevice {
            return known().filter(|way| way.kind == Kind::LinkedDevice).map(|way| Self::Linked(&way.slot));
        }
        requirement.lan_host.get()?;
        let is_bridge = requirement.kind != Kind::None && known().is_some_and(|way| &*way.slot == hue::KEY);
        Some(if is_bridge { Self::Bridge } else { Self::Lan })
    }

    /// Whether pairing makes the credential, so that nobody types one.
    pub fn issues_credential(self) -> bool {
        self != Self::Lan
    }

    /// Why such a connection cannot be approved in this space, on this machine.
    pub fn obstacle(self, space: u32) -> Option<String> {
        match self {
            _ if space != OWNER_SPACE => Some(ONLY_THE_OWNER.into()),
            Self::Linked(provider) => linked::program(provider).err().map(|error| error.to_string()),
            Self::Bridge | Self::Lan => None,
        }
    }

    pub fn need(self, values: &Values) -> Option<Need> {
        let record = Record::of(values);
        if !record.is_paired(self) {
            return Some(Need::Pairing);
        }
        (record.status == State::Error).then_some(Need::PairingAgain)
    }

    pub fn terms(self, requirement: &Requirement) -> DeviceTerms {
        match requirement.lan_host.get() {
            Some(host) => DeviceTerms::Lan { label: host.label.to_string(), is_bridge: self == Self::Bridge },
            None => DeviceTerms::Linked { disclosures: linked::disclosures(&requirement.provider.name) },
        }
    }

    /// A GET that needs the credential, where the requirement names none.
    pub fn test_path(self) -> Option<&'static str> {
        match self {
            Self::Bridge => Some(hue::PROBE),
            Self::Lan => None,
            Self::Linked(_) => Some(Route::Chats.pattern()),
        }
    }
}

pub(crate) const ONLY_THE_OWNER: &str = "only apps in your own space may reach your local network or a linked account, and this is another site's";

/// What a process keeps between its requests to devices.
pub struct Devices {
    pub(crate) lan: lan::Lan,
    pub(crate) paces: hue::Paces,
    pub(crate) streams: hue::Streams,
    pub(crate) helpers: linked::Helpers,
}

impl Devices {
    /// `resolver` is asked only where an address of the LAN class leads.
    pub(crate) fn new(store: Store, resolver: Arc<dyn Resolve>) -> Self {
        Self {
            lan: lan::Lan::new(resolver),
            paces: hue::Paces::default(),
            streams: hue::Streams::default(),
            helpers: linked::Helpers::new(store),
        }
    }
}
