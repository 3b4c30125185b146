//! What stands in place of the lines, for a file that is no text.

use super::Props;
use crate::protocol::{Content, Download, Pane};
use crate::ui::app::files::FileTree;
use wasm_bindgen::JsCast;
use yew::prelude::*;

pub fn view(pane: &Pane, download: Option<&Download>, props: &Props) -> Html {
    let body = match pane.content {
        Content::Image => {
            html! { if let Some(image) = download { <img src={image.url.clone()} alt={image.name.clone()} /> } }
        }
        Content::Archive => {
            html! { <FileTree key={pane.title.clone()} engine={props.engine.clone()} memory={props.memory.clone()} path={format!("{}/", pane.title)} /> }
        }
        Content::Text | Content::Binary => "This is a binary file. You can download it.".into(),
    };
    html! { <div class="panel file" tabindex="0">{body}</div> }
}

pub fn save(download: &Download) {
    let Ok(link) = gloo::utils::document().create_element("a") else { return };
    let _ = link.set_attribute("href", &download.url).and(link.set_attribute("download", &download.name));
    link.unchecked_into::<web_sys::HtmlElement>().click();
}
