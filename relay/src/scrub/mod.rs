//! Replaces every echo of a secret with `***`.
//!
//! Hex and base64 have few spellings, so each is searched for as it stands. Percent, JSON and HTML
//! escapes have too many, since every encoder picks its own characters to escape. For those the
//! text is decoded and searched again, which also finds one encoding inside another.

mod escapes;
mod readers;
#[cfg(test)]
mod tests;

use std::ops::Range;

use base64::{
    Engine,
    engine::general_purpose::{STANDARD_NO_PAD, URL_SAFE_NO_PAD},
};
use escapes::Escape;
use memchr::memmem::Finder;
pub use readers::hide_lan_addresses;
use url::form_urlencoded;

/// Hiding anything shorter would hide ordinary text all over a response (spec §14.1).
pub const SHORTEST_SECRET: usize = 4;
/// A shorter piece of a secret could well be an ordinary word.
const SHORTEST_RUN: usize = 8;
/// How many escapes deep an echo is still found.
const LAYERS: usize = 2;
const MASK: &[u8] = b"***";

#[derive(Clone)]
pub struct Scrubber {
    needles: Vec<Needle>,
    /// The bytes that occur in a needle or start an escape. Undoing others reveals nothing.
    matters: [bool; 256],
}

#[derive(Clone)]
struct Needle {
    finder: Finder<'static>,
    /// In base64, whether the character on that side holds some bits of the secret too.
    ragged: (bool, bool),
    /// It is a dotted address, which more digits make another one.
    is_address: bool,
}

impl Default for Scrubber {
    fn default() -> Self {
        let mut matters = [false; 256];
        for escape in Escape::ALL {
            matters[usize::from(escape.lead())] = true;
        }
        Self { needles: Vec::new(), matters }
    }
}

impl Scrubber {
    pub fn add(&mut self, secret: &str) {
        // Servers trim what a header holds before they echo it.
        let secret = secret.trim();
        if secret.len() < SHORTEST_SECRET {
            return;
        }
        // A provider sees the secret as it is, or as a query spells it.
        let in_query: String = form_urlencoded::byte_serialize(secret.as_bytes()).collect();
        for form in [secret, &in_query] {
            for spelling in [form.into(), hex::encode(form), hex::encode_upper(form)] {
                self.add_needle(&spelling, (false, false));
            }
            self.add_base64(form.as_bytes());
        }
        // Many servers read header bytes as Latin-1, and header names arrive in lower case.
        let as_latin1 = secret.bytes().map(char::from).collect();
        for spelling in [secret.replace(' ', "+"), as_latin1, secret.to_ascii_lowercase()] {
            self.add_needle(&spelling, (false, false));
        }
        // Whatever else a provider's charset makes of the other characters, these stay as they are.
        for run in
            secret.split(|character: char| !character.is_ascii()).filter(|run| run.len() >= SHORTEST_RUN)
        {
            self.add_needle(run, (false, false));
        }
    }

    pub fn add_address(&mut self, address: &str) {
        self.add(address);
        let plain = self.needles.iter_mut().filter(|needle| needle.finder.needle() == address.as_bytes());
        plain.for_each(|needle| needle.is_address = true);
    }

    /// Base64 works in groups of three bytes, and the secret may start anywhere in one.
    fn add_base64(&mut self, secret: &[u8]) {
        for offset in 0..3 {
            let shifted = [&[0; 2][..offset], secret].concat();
            let whole_characters = (offset * 8).div_ceil(6)..shifted.len() * 8 / 6;
            for alphabet in [STANDARD_NO_PAD, URL_SAFE_NO_PAD] {
                let ragged = (offset > 0, shifted.len() % 3 > 0);
                self.add_needle(&alphabet.encode(&shifted)[whole_characters.clone()], ragged);
            }
        }
    }

    fn add_needle(&mut self, text: &str, ragged: (bool, bool)) {
        if self.needles.iter().all(|needle| needle.finder.needle() != text.as_bytes()) {
            text.bytes().for_each(|byte| self.matters[usize::from(byte)] = true);
            self.needles.push(Needle { finder: Finder::new(text).into_owned(), ragged, is_address: false });
        }
    }

    pub fn text(&self, text: String) -> String {
        // Every needle is whole characters, so nothing is ever replaced here.
        String::from_utf8(self.bytes(text.into_bytes()))
            .unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned())
    }

    pub fn bytes(&self, text: Vec<u8>) -> Vec<u8> {
        let echoes = if self.needles.is_empty() { Vec::new() } else { self.find(&text, LAYERS) };
        if echoes.is_empty() {
            return text;
        }
        let mut clean = Vec::with_capacity(text.len());
        let mut copied = 0;
        for echo in echoes {
            clean.extend_from_slice(&text[copied..echo.start]);
            clean.extend_from_slice(MASK);
            copied = echo.end;
        }
        clean.extend_from_slice(&text[copied..]);
        clean
    }

    /// Sorted, and apart from each other.
    fn find(&self, text: &[u8], layers: usize) -> Vec<Range<usize>> {
        let mut echoes: Vec<_> = self.needles.iter().flat_map(|needle| needle.find(text)).collect();
        for escape in Escape::ALL.into_iter().filter(|&escape| layers > 0 && self.may_hide(escape, text)) {
            let mut inner = self.find(&escape.undo(text), layers - 1);
            escape.trace(text, &mut inner);
            echoes.append(&mut inner);
        }
        echoes.sort_unstable_by_key(|echo| echo.start);
        echoes.dedup_by(|next, kept| {
            let overlaps = next.start < kept.end;
            if overlaps {
                kept.end = kept.end.max(next.end);
            }
            overlaps
        });
        echoes
    }

    fn may_hide(&self, escape: Escape, text: &[u8]) -> bool {
        let is_harmless = |byte: u8| !self.matters[usize::from(byte)];
        if escape == Escape::Json
            && is_harmless(b'"')
            && is_harmless(b'\n')
            && escapes::are_quotes_and_breaks(text)
        {
            return false;
        }
        escape
            .sequences(text)
            .any(|sequence| sequence.bytes().iter().any(|&byte| self.matters[usize::from(byte)]))
    }
}

impl Needle {
    fn find(&self, text: &[u8]) -> impl Iterator<Item = Range<usize>> {
        let is_base64 =
            |at| text.get(at).is_some_and(|byte: &u8| byte.is_ascii_alphanumeric() || b"+/-_".contains(byte));
        // Two digits before an address are the end of an escape, such as `%20`.
        let is_part_of_another = move |start: usize| {
            let before = text[..start].iter().rev().take(2).take_while(|byte| byte.is_ascii_digit()).count();
            before == 1 || text.get(start + self.finder.needle().len()).is_some_and(u8::is_ascii_digit)
        };
        self.finder.find_iter(text).filter(move |&start| !(self.is_address && is_part_of_another(start))).map(
            move |start| {
                let mut echo = start..start + self.finder.needle().len();
                if self.ragged.0 && start > 0 && is_base64(start - 1) {
                    echo.start -= 1;
                }
                if self.ragged.1 && is_base64(echo.end) {
                    echo.end += 1;
                    echo.end += text[echo.end..].iter().take(2).take_while(|&&byte| byte == b'=').count();
                }
                echo
            },
        )
    }
}
