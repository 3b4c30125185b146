//! The dialog for the token and the cache.

use super::{Command, dom, saved};
use crate::ui::text;
use yew::prelude::*;

#[derive(Properties, PartialEq)]
pub struct Props {
    pub on_token: Callback<Option<String>>,
    pub command: Callback<Command>,
}

/// People paste it with the header's word, in quotes, or with what a web page put around it.
fn token_in(typed: &str) -> Result<Option<String>, String> {
    let is_wrapping = |letter: char| letter.is_whitespace() || "\"'`\u{200b}\u{feff}".contains(letter);
    let is_header =
        |word: &&str| ["authorization:", "bearer", "token"].iter().any(|known| word.eq_ignore_ascii_case(known));
    let words: Vec<&str> = typed.split(is_wrapping).filter(|word| !word.is_empty()).skip_while(is_header).collect();
    match (&words[..], words.concat().chars().find(|letter| !letter.is_ascii_graphic())) {
        ([], _) if typed.trim().is_empty() => Ok(None),
        (_, Some(stray)) => Err(format!("A token has no “{stray}” in it.")),
        ([token], None) => Ok(Some((*token).to_owned())),
        _ => Err("A token is one word.".to_owned()),
    }
}

#[component]
pub fn Settings(Props { on_token, command }: &Props) -> Html {
    let problem = use_state(|| None);
    let close = {
        let command = command.clone();
        Callback::from(move |done: &str| {
            command.emit(Command::Show(None));
            command.emit(Command::Toast(done.to_owned()));
        })
    };
    let save = {
        let (on_token, close, problem) = (on_token.clone(), close.clone(), problem.clone());
        Callback::from(move |typed: String| match token_in(&typed) {
            Ok(token) => {
                saved::set_token(token.as_deref(), dom::element("#lasting:checked").is_some());
                close.emit(if token.is_some() { "The token is saved." } else { "There is no token now." });
                on_token.emit(token);
            }
            Err(why) => problem.set(Some(format!("{why} Nothing was changed."))),
        })
    };
    let clear = close.reform(|_| {
        saved::clear_cache();
        "The cache is cleared."
    });
    html! {
        <form class="settings" onsubmit={dom::on_submit("#token", save.clone())}>
            <label for="token">{"GitHub token"}</label>
            <input id="token" type="password" autocomplete="off" ~defaultValue={saved::token().unwrap_or_default()} />
            if let Some(problem) = &*problem { <p class="notice warning" role="alert">{problem}</p> }
            {text("why", "Optional. It raises GitHub's limit from 60 to 5,000 calls an hour, needs no permissions, and is sent only to GitHub's API.")}
            <label><input id="lasting" type="checkbox" checked={saved::is_token_lasting()} />{" Keep it after this tab closes"}</label>
            <div class="actions">
                <button class="primary">{"Save"}</button>
                if saved::token().is_some() { {dom::button("Remove", save.reform(|_| String::new()))} }
                {dom::button("Clear cached issues and history", clear)}
            </div>
        </form>
    }
}
