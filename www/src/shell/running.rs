//! A running app, with its bar. Panels open beside it, so that it keeps its state.

use gloo_events::EventListener;
use leptos::{attr::custom::CustomAttribute, ev, html::*, prelude::*};
use snug_schemas::api::{Problem, ProblemCode};
use wasm_bindgen::JsCast;
use web_sys::{HtmlElement, KeyboardEvent};

use super::{
    pages::{banner, notices},
    panel, stage,
    state::Shell,
};
use crate::{
    route::{Panel, Place, Route},
    ui::widgets::*,
};

pub fn screen(shell: Shell, id: String) -> AnyView {
    let id = StoredValue::new(id);
    let app = Memo::new(move |_| shell.app(&id.read_value()));
    let name = move || match app.get() {
        Some(app) => app.name,
        None => shell.apps.with(|apps| if apps.is_some() { "No such app" } else { "Opening…" }).to_owned(),
    };
    let current = Memo::new(move |_| shell.route.get().panel);
    let to = move |panel| Route::to_app(&id.read_value()).with(Some(panel));
    // What would mend the latest problem.
    let lack = RwSignal::new(None);
    let offer = move || {
        let (text, label, panel) = remedy(&lack.get()?)?;
        let choices = vec![
            go_to(label, "primary small", &to(panel)),
            action("Not now", "quiet small", move || lack.set(None)),
        ];
        (current.get() != Some(panel)).then(|| banner("note", "status", text, choices))
    };
    Effect::new(move |before: Option<Option<Panel>>| {
        if before.flatten().is_some() && current.get().is_none() {
            lack.set(None);
        }
        current.get()
    });
    let tool = move |panel: Panel| {
        let toggle = move |event: ev::MouseEvent| {
            if current.get_untracked() == Some(panel) {
                event.prevent_default();
                shell.close_panel();
            }
        };
        a().href(to(panel).href())
            .class(format!("button quiet i-{}", panel.name()))
            .aria_current(move || (current.get() == Some(panel)).then_some("true"))
            .on(ev::click, toggle)
            .child(span().child(panel.title()))
            .into_any()
    };
    let at_hand = || Panel::at(Place::App).chain([Panel::Connections]);
    let others =
        [Panel::Manage].into_iter().chain(Panel::at(Place::Settings).filter(|it| *it != Panel::Connections));
    // The bar has no room for them on a phone.
    let spilled = div().class("spilled").child(at_hand().map(tool).collect::<Vec<_>>()).into_any();
    let tools = (
        at_hand().map(tool).collect::<Vec<_>>(),
        menu([spilled].into_iter().chain(others.map(tool)).collect()),
    );
    let icon = move || app.get().map(|app| app_icon(&app.name, app.icon_emoji));
    let bar = header().child((
        go_to("‹ Apps", "quiet", &Route::default()),
        icon,
        screen_title(name),
        nav().aria_label("This app").child(tools),
    ));
    let side = move || current.get().map(|panel| side_panel(shell, panel));
    let work = div().class("workspace").child((stage::view(shell, id, lack), side));
    div().class("running").child((bar, notices(shell), offer, work)).into_any()
}

fn remedy(problem: &Problem) -> Option<(String, &'static str, Panel)> {
    let (text, label, panel) = match problem.code {
        // The view gives the cause of these three.
        ProblemCode::NoModel => ("This app needs a model.", "Set up a model", Panel::Model),
        ProblemCode::ModelFailed => ("The model did not answer.", "Check the model", Panel::Model),
        ProblemCode::UsageCap => ("This app has met its daily cap.", "See its usage", Panel::Usage),
        ProblemCode::NotConnected => {
            let cause = problem.message.replace('`', "");
            return Some((format!("Not connected: {cause}"), "Review connections", Panel::Connections));
        }
        _ => return None,
    };
    Some((text.to_owned(), label, panel))
}

pub fn has_remedy(problem: &Problem) -> bool {
    remedy(problem).is_some()
}

fn menu(links: Vec<AnyView>) -> AnyView {
    let element = NodeRef::<Div>::new();
    let hide = move |_| element.get_untracked().into_iter().for_each(|menu| drop(menu.hide_popover()));
    let items = div().id("app-menu").class("card menu").attr("popover", "auto").node_ref(element);
    (
        button().class("quiet icon-only i-menu").attr("popovertarget", "app-menu").child("Menu"),
        items.on(ev::click, hide).child(links),
    )
        .into_any()
}

fn side_panel(shell: Shell, panel: Panel) -> AnyView {
    let escape = EventListener::new(&window(), "keydown", move |event| {
        let is_ours = document().query_selector(":modal, :popover-open").ok().flatten().is_none();
        if event.dyn_ref::<KeyboardEvent>().is_some_and(|event| event.key() == "Escape" && is_ours) {
            shell.close_panel();
        }
    });
    StoredValue::new_local((escape, GiveFocusBack(document().active_element().map(JsCast::unchecked_into))));
    let heading = NodeRef::<H2>::new();
    heading.on_load(|heading| drop(heading.focus()));
    let title = h2().id("panel-title").tabindex(-1).node_ref(heading).child(panel.title());
    let close = action("Close", "quiet icon-only i-close", move || shell.close_panel());
    let parts = (div().class("top").child((title, close)), div().class("body").child(panel::body(shell)));
    div()
        .class(format!("side for-{}", panel.name()))
        .role("dialog")
        .aria_labelledby("panel-title")
        .child(parts)
        .into_any()
}

/// To what opened a panel, when the panel goes.
struct GiveFocusBack(Option<HtmlElement>);

impl Drop for GiveFocusBack {
    fn drop(&mut self) {
        let is_inside = document().query_selector(".side:focus-within").is_ok_and(|side| side.is_some());
        if let Some(opener) = self.0.as_ref().filter(|_| is_inside) {
            opener.focus().ok();
        }
    }
}
