//! A version as it is being written, and the checks that need no trial.

use snug_core::hub::apps::Code;
use snug_schemas::{
    connection::{SLOTS_PER_APP, admit},
    contract::Contract,
    json::to_text,
    limits::APP_HTML_BYTES,
    relay::{Admitted, Provenance},
    text::{prefix, shortened},
    user_file::{DOC_BYTES, DOCS, is_doc_slug},
};

use super::{bridge, patch, reply::Section};
use crate::{data::Tried, facts::Doc};

#[derive(Clone, Default)]
pub struct Draft {
    /// Without the bridge.
    pub html: String,
    /// SQL that takes the stored data to this version's schema.
    pub migration: String,
    pub contract: Option<String>,
    pub docs: Vec<Doc>,
    pub connections: Vec<Admitted>,
    pub summary: String,
    /// The last reply held nothing but a summary.
    pub is_untouched: bool,
    /// The app's calls to its model when the contract was last written.
    contract_is_for: Vec<String>,
    /// It is an app that was written without the bridge.
    is_foreign: bool,
}

impl Draft {
    pub fn of(code: &Code) -> Self {
        let html = bridge::remove(&code.html);
        Self {
            is_foreign: html.len() == code.html.len(),
            contract: code.contract.clone(),
            contract_is_for: model_calls(&html),
            html,
            ..Self::default()
        }
    }

    /// The draft after all of a reply's sections.
    pub fn with(&self, sections: &[Section]) -> Tried<Self> {
        // Some models write every heading, with nothing under those that they do not need.
        let sections: Vec<_> = sections.iter().filter(|section| !section.body.is_empty()).collect();
        let mut next = Self { is_untouched: sections.iter().all(|it| it.name == "summary"), ..self.clone() };
        for Section { name, body } in &sections {
            next.take(name, body).map_err(|cause| format!("{name}: {cause}"))?;
        }
        if sections.iter().any(|section| section.name == "contract.json") {
            next.contract_is_for = model_calls(&next.html);
        }
        Ok(next)
    }

    fn take(&mut self, name: &str, body: &str) -> Tried<()> {
        match name {
            // That of a repair tells of the repair, which the user never saw.
            "summary" if !self.summary.is_empty() => {}
            "summary" => self.summary = shortened(body, 2000),
            "app.html" if body.to_ascii_lowercase().contains("</html>") => self.html = bridge::remove(body),
            "app.html" => return Err("this has to be the whole page, up to </html>".to_owned()),
            "edit" => self.html = patch::apply(&self.html, body)?,
            "schema.sql" => self.migration = body.to_owned(),
            "contract.json" => {
                self.contract = Some(to_text(&Contract::parse(body).map_err(|it| it.to_string())?))
            }
            "connection.json" => {
                let admitted = admit(body, Provenance::Inference).map_err(|it| it.to_string())?;
                self.connections.retain(|other| other.slot != admitted.slot);
                self.connections.push(admitted);
            }
            _ => {
                let doc =
                    doc(name, body).ok_or("there is no such section; an app is the one file app.html")?;
                self.docs.retain(|other| other.slug != doc.slug);
                self.docs.push(doc);
            }
        }
        Ok(())
    }

    pub fn check(&self) -> Tried<()> {
        let calls = model_calls(&self.html);
        Err(if !snug_core::is_html(&self.html) {
            "there is no app.html".to_owned()
        } else if self.html.len() > APP_HTML_BYTES / 2 {
            "app.html is too large".to_owned()
        } else if !calls.is_empty() && calls != self.contract_is_for {
            "the app's calls to its model are new or changed, so send a contract.json that fits them"
                .to_owned()
        } else if self.docs.len() > DOCS || self.docs.iter().any(|doc| doc.content.len() > DOC_BYTES) {
            format!("write at most {DOCS} docs, of at most {DOC_BYTES} bytes each")
        } else if self.connections.len() > SLOTS_PER_APP {
            format!("an app may have at most {SLOTS_PER_APP} connections")
        } else {
            return Ok(());
        })
    }

    /// The HTML that is stored. An app that speaks the protocol itself gets no second voice.
    pub fn page(&self, definitions: &[String]) -> String {
        let speaks = ["snug:app-announce", "snug:host-ready"].iter().any(|frame| self.html.contains(frame));
        if speaks || (self.is_foreign && !self.html.contains("snug.")) {
            return self.html.clone();
        }
        bridge::insert(&self.html, definitions)
    }
}

fn doc(name: &str, body: &str) -> Option<Doc> {
    let slug = name.strip_prefix("docs/")?.strip_suffix(".md")?.replace('_', "-");
    let title = body.lines().next()?.strip_prefix("# ").map(|title| prefix(title.trim(), 200).to_owned());
    is_doc_slug(&slug).then(|| Doc {
        slug,
        title: title.filter(|it| !it.is_empty()),
        content: body.to_owned(),
    })
}

/// The arguments of each call, without white space. Brackets in strings may fool it, at worst into
/// asking for a contract that was not needed.
fn model_calls(html: &str) -> Vec<String> {
    let arguments = |rest: &str| {
        let mut depth = 1;
        let inside = rest.chars().take_while(|&it| {
            depth += i32::from(it == '(') - i32::from(it == ')');
            depth > 0
        });
        inside.filter(|it| !it.is_whitespace()).collect()
    };
    // The protocol's usual hooks, or the bridge.
    let call = if html.contains("snug:app-message") { "sendMessage(" } else { "snug.ask(" };
    html.split(call).skip(1).map(arguments).collect()
}
