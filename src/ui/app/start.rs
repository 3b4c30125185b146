//! The ways in: the bar at the top, and the first screen.

use super::intake::{self, Intake};
use super::{dom, route, saved};
use crate::protocol::Input;
use crate::ui::{fold, list, text};
use web_sys::HtmlInputElement;
use yew::prelude::*;

/// The URL box and the file picker.
pub fn opener(url: &str, on: &Callback<Intake>) -> Html {
    let onchange = on.reform(|event: Event| {
        let input: HtmlInputElement = event.target_unchecked_into();
        let files = intake::from_list(input.files());
        // Otherwise choosing the same file again would do nothing.
        input.set_value("");
        Intake::Chosen(files)
    });
    html! {
        <div class="opener">
            <form key={url} onsubmit={dom::on_submit("#url", on.reform(Intake::Url))}>
                <label for="url" class="unseen">{"Build URL"}</label>
                <input id="url" type="text" inputmode="url" required=true autocomplete="off" spellcheck="false"
                    ~defaultValue={url.to_owned()} placeholder="A build, a pull request, jobs or a TestGrid dashboard" />
                <button class="primary">{"Open"}</button>
            </form>
            <label key="files" class="button">{"Choose files"}<input type="file" multiple=true class="unseen" {onchange} /></label>
        </div>
    }
}

/// Asks whether to take a paste.
pub fn offer(pasted: &Intake, is_comparing: bool, answer: &Callback<bool>) -> Html {
    let (what, verb) = match pasted {
        Intake::Files(files) => (intake::label(files), if is_comparing { "Compare with it" } else { "Open it" }),
        _ => ("pasted link".to_owned(), "Open it"),
    };
    html! {
        <div class="notice offer" role="alert">
            {what}
            <button type="button" class="primary" onclick={answer.reform(|_| true)}>{verb}</button>
            {dom::button("Dismiss", answer.reform(|_| false))}
        </div>
    }
}

#[derive(Properties, PartialEq)]
pub struct Props {
    pub on: Callback<Intake>,
    pub on_example: Callback<MouseEvent>,
}

#[component]
pub fn Start(Props { on, on_example }: &Props) -> Html {
    let redraw = use_force_update();
    use_effect_with((), |()| dom::focus("#url"));
    let picked = on.reform(Intake::Chosen);
    let recent = saved::recent()
        .into_iter()
        .map(|(url, label)| html! { <a href={route::address_of(Some(&Input::Url(url)))}>{label}</a> });
    let clear = Callback::from(move |_| {
        saved::clear_recent();
        redraw.force_update();
    });
    let bookmarklet = format!(
        "javascript:void(location.href='{}?url='+encodeURIComponent(location.href))",
        route::base().replace('\'', "%2527")
    );
    let paste = html! {
        <form onsubmit={dom::on_submit("#text", on.reform(|text: String| intake::from_text(&text)))}>
            <textarea id="text" aria-label="Log text" rows="7" required=true spellcheck="false" />
            <button class="primary">{"Read this text"}</button>
        </form>
    };
    html! {
        <div class="start">
            if route::is_local() {
                <p class="notice warning" role="alert">{"This address was of a local file or a paste. A browser does not keep those when a page is reloaded, so drop or paste it again."}</p>
            }
            <h1>{"Why is this job red?"}</h1>
            <p class="lead">{"See what failed, whether it is one problem or many, whether it is known, and since when."}</p>
            {opener("", on)}
            <div class="dropzone">
                <p><strong>{"Or drop or paste a log anywhere on this page."}</strong></p>
                <p class="why">{"Ginkgo, go test, openshift-tests, JUnit, archives and build folders. Your files are read in this tab, and are not uploaded."}</p>
                <div class="actions">
                    {dom::button("Choose a folder", Callback::from(move |_| intake::pick(true, picked.clone())))}
                    {dom::button("Try an example", on_example.clone())}
                </div>
                {fold("raw", "Type or paste text".into(), false, paste)}
            </div>
            {list("recent", recent).map_or_default(|recent| html! {
                <section class="panel"><h2>{"Recent builds"}</h2><button type="button" class="link" onclick={clear}>{"Clear"}</button>{recent}</section>
            })}
            <p>
                <a class="button" href={bookmarklet} onclick={|click: MouseEvent| click.prevent_default()}>{"Open in Prowlight"}</a>
                {text("why", " Drag this to your bookmarks bar, then click it on any Prow page.")}
            </p>
        </div>
    }
}
