//! The names in the lists of chats that an app has read, for the question before a send. That comes
//! before any secret is read, so the helper cannot be asked then. They are kept in memory only.

use std::{
    collections::HashMap,
    sync::{Mutex, PoisonError},
};

use snug_schemas::{linked::Chats, relay::ConnectionKey};

#[derive(Default)]
pub struct ChatNames(Mutex<HashMap<ConnectionKey, HashMap<String, String>>>);

impl ChatNames {
    pub fn note(&self, key: &ConnectionKey, list: Chats) {
        let named = list.chats.into_iter().filter(|chat| chat.name != chat.jid);
        let mut all = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        all.entry(key.clone()).or_default().extend(named.map(|chat| (chat.jid, chat.name)));
    }

    pub fn of(&self, key: &ConnectionKey, jid: &str) -> Option<String> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).get(key)?.get(jid).cloned()
    }
}
