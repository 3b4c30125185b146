//! The bar of tabs, with the box that searches the whole build.

use super::route::Route;
use super::{Command, dom};
use gloo::timers::callback::Timeout;
use yew::prelude::*;

/// Each search may download files, so it waits longer than one in a log, and for a few letters.
const TYPING_MILLIS: u32 = 400;
const FEWEST_LETTERS: usize = 3;

#[derive(Properties, PartialEq)]
pub struct Props {
    /// Where each tab leads.
    pub routes: [Route; 4],
    pub route: Route,
    pub command: Callback<Command>,
}

#[component]
pub fn Tabs(Props { routes, route, command }: &Props) -> Html {
    let current = match route {
        Route::Failures(..) => Some(0),
        Route::Viewer(..) => Some(if route.is_comparison() { 3 } else { 1 }),
        Route::Files(_) => Some(2),
        Route::Search(..) => None,
    };
    let tab = |(at, (route, label)): (usize, (&Route, &str))| {
        html! { <a href={route.href()} aria-current={(Some(at) == current).then_some("page")}>{label}</a> }
    };
    let searched = if let Route::Search(text, regex) = route { Some((text.clone(), *regex)) } else { None };
    use_effect_with(searched.clone(), |searched| {
        let is_typing = dom::element("#sweep:focus").is_some();
        searched.iter().filter(|_| !is_typing).for_each(|(text, _)| dom::set_value("#sweep", text));
    });
    let typing = use_mut_ref(|| None::<Timeout>);
    let (waiting, first_tab) = (typing.clone(), routes[0].clone());
    let search = command.reform(move |text: String| {
        waiting.take();
        match &searched {
            _ if text.is_empty() => Command::Amend(first_tab.clone()),
            Some((_, regex)) => Command::Amend(Route::Search(text, *regex)),
            None => Command::Go(Route::Search(text, false)),
        }
    });
    let onsubmit = dom::on_submit("#sweep", search.clone());
    let oninput = move |event: InputEvent| {
        let (text, search) = (dom::typed(&event), search.clone());
        typing.replace((text.len() >= FEWEST_LETTERS).then(|| Timeout::new(TYPING_MILLIS, move || search.emit(text))));
    };
    html! {
        <div class="tabs">
            <nav aria-label="Views">{for routes.iter().zip(["Problems", "Log", "Files", "Compare"]).enumerate().map(tab)}</nav>
            <form {onsubmit}>
                <input id="sweep" type="search" aria-label="Search this build" placeholder="Search this build…" spellcheck="false" autocomplete="off" {oninput} />
            </form>
            <button type="button" class="link" onclick={command.reform(|_| Command::AddFiles)} title="Add a log, an issues file or a merge log">{"Add files"}</button>
        </div>
    }
}
