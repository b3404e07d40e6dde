//! Starts an app, and keeps one that froze the page from doing so again at the next load.

use std::time::Duration;

use leptos::{html::*, prelude::*, task::spawn_local};
use serde::Deserialize;
use snug_schemas::{
    api::{Problem, ProblemCode},
    json::Json,
};

use super::{running::has_remedy, state::Shell};
use crate::{
    browser::{Error, Result, host::View, page, to_js},
    route::{Panel, Route},
    ui::widgets::*,
};

const KEPT_PROBLEMS: u32 = 20;

/// `lack` follows the latest problem that the user can mend.
pub fn view(shell: Shell, id: StoredValue<String>, lack: RwSignal<Option<Problem>>) -> AnyView {
    let is_suspect = Memo::new(move |_| shell.suspect.get() == Some(id.get_value()));
    let content = move || if is_suspect.get() { warning(shell, id) } else { app(shell, id, lack) };
    main().class("stage").child(content).into_any()
}

fn warning(shell: Shell, id: StoredValue<String>) -> AnyView {
    let text = "It may have frozen the page, so it was not started again. Its data is safe. If it keeps \
                happening, go back to an earlier version.";
    let open = action("Open it anyway", "primary", move || shell.suspect.set(None));
    empty_state("This app did not finish starting", text, vec![open, mend(id)])
}

fn failure(error: Error, id: StoredValue<String>) -> AnyView {
    if error.is("NOT_FOUND") {
        let cause = "It was removed, or it is in another browser. An app stays where it was added.";
        return empty_state(
            "This app is not here",
            cause,
            vec![go_to("Go to your apps", "primary", &Route::default())],
        );
    }
    let title = if error.is("CORRUPT") { "This app’s data is damaged" } else { "This app could not start" };
    empty_state(title, error.message, vec![mend(id)])
}

fn mend(id: StoredValue<String>) -> AnyView {
    go_to("Restore or repair", "", &Route::to_manage(&id.read_value()))
}

fn app(shell: Shell, id: StoredValue<String>, lack: RwSignal<Option<Problem>>) -> AnyView {
    let (element, failed) = (NodeRef::<Div>::new(), RwSignal::new(None));
    let is_waiting = RwSignal::new(true);
    // Dropped with the screen, which stops the app.
    let running = StoredValue::new_local(None::<(View, Probation)>);
    element.on_load(move |element| {
        let id = id.get_value();
        spawn_local(async move {
            let started = async {
                let host = shell.host().await?;
                if shell.fresh_starter.try_update_value(Option::take).flatten().as_ref() != Some(&id) {
                    page::guard_sandbox().await;
                }
                if is_waiting.try_set(false).is_some() {
                    return Ok(());
                }
                let probation = Probation(page::Probation::new(&id));
                let view = watch(host.mount(&id, &element, &[ProblemCode::NotConnected]).await?, id, lack);
                // The user may have gone on to another app meanwhile.
                if element.is_connected() {
                    probation.0.follow(view.object());
                    running.try_set_value(Some((view, probation)));
                }
                set_timeout(move || shell.keep_offline(), Duration::from_secs(1));
                Result::Ok(())
            };
            failed.try_set(started.await.err());
        });
    });
    let mounted = div().class("app").hidden(move || failed.with(Option::is_some)).node_ref(element);
    let waiting = move || is_waiting.get().then(|| spinner("Getting ready…"));
    (waiting, mounted, move || failed.get().map(|error| failure(error, id))).into_any()
}

fn watch(view: View, id: String, lack: RwSignal<Option<Problem>>) -> View {
    let forget_problems = || page::PROBLEMS.with(|problems| problems.set_length(0));
    forget_problems();
    view.on("problem", move |problem: Problem| {
        page::PROBLEMS.with(|all| {
            to_js(&problem).ok().filter(|_| all.length() < KEPT_PROBLEMS).map(|it| all.push(&it))
        });
        if has_remedy(&problem) {
            lack.set(Some(problem));
        }
    })
    .on("stopped", move |_: Json| forget_problems())
    .on("connected", move |()| {
        lack.update(|lack| drop(lack.take_if(|it| it.code == ProblemCode::NotConnected)))
    })
    .on("app-event", move |event| import_request(&id, event).iter().for_each(page::go))
}

#[derive(Deserialize)]
struct AppEvent {
    event: String,
    data: Wanted,
}

#[derive(Deserialize)]
struct Wanted {
    table: String,
}

/// An app's own Import button. It leads only to that app's data, and only just after a tap.
fn import_request(id: &str, AppEvent { event, data: Wanted { table } }: AppEvent) -> Option<Route> {
    let is_name = table.len() <= 64 && table.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    (event == "import-data" && is_name && page::was_just_used())
        .then(|| Route::to_app(id).with(Some(Panel::Data)).with_detail(&format!("import/{table}")))
}

/// Ends when it is dropped.
struct Probation(page::Probation);

impl Drop for Probation {
    fn drop(&mut self) {
        self.0.end();
    }
}
