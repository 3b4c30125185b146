//! GitHub's REST API, used sparingly: without a token it allows 60 calls an hour and 10 searches a minute.

pub mod checks;
mod issues;
mod timeline;

use super::{Platform, Response, Shelf};
use crate::formats::changes;
use crate::labels::counted;
use crate::model::{Cause, Change, Error};
use crate::text::{encode, encode_path, shorten};
use crate::vocabulary::time;
use serde_json::Value;
use std::cell::{Cell, OnceCell};

const MINUTE: i64 = 60_000;
/// Pages of 100 in one list.
const PAGES: usize = 3;
const PAGES_WITH_TOKEN: usize = 20;

pub struct GitHub<'a> {
    platform: &'a Platform,
    token: Option<&'a str>,
    /// GitHub refused the token for what it then gave without one.
    pub token_refusal: OnceCell<Error>,
    /// When the rate limit that was met ends.
    pub resumes: Cell<Option<i64>>,
}

struct Page {
    body: Value,
    next_path: Option<String>,
}

impl<'a> GitHub<'a> {
    pub fn new(platform: &'a Platform, token: Option<&'a str>) -> Self {
        Self { platform, token, token_refusal: OnceCell::new(), resumes: Cell::new(None) }
    }

    /// Unless it has been refused.
    pub fn token(&self) -> Option<&str> {
        self.token.filter(|_| self.token_refusal.get().is_none())
    }

    fn api(&self) -> &str {
        self.platform.site.endpoints.github.trim_end_matches('/')
    }

    fn now(&self) -> i64 {
        self.platform.host.now()
    }

    fn shelf(&self) -> Shelf {
        if self.token.is_some() { Shelf::Token } else { Shelf::Public }
    }

    /// An organisation may refuse a token even for its public repositories.
    async fn page(&self, path: &str) -> Result<Page, Error> {
        let refusal = match self.page_with(self.token(), path).await {
            Err(error) if error.cause == Cause::Token && self.token().is_some() => error,
            other => return other,
        };
        match self.page_with(None, path).await {
            Err(error) if error.cause == Cause::Token => Err(refusal),
            without => {
                self.token_refusal.get_or_init(|| {
                    Error::new(Cause::Token, format!("{refusal} It was asked again without the token."))
                });
                without
            }
        }
    }

    async fn page_with(&self, token: Option<&str>, path: &str) -> Result<Page, Error> {
        let is_search = path.starts_with("/search/");
        let pause_key = format!("pause-1/{}/{is_search}/{}", self.api(), token.is_some());
        if let Some(until) = self.platform.cached(self.shelf(), &pause_key).await
            && until > self.now()
        {
            return Err(self.limited(until));
        }
        // Any further header would fail the browser's preflight.
        let is_file = regex!(r"^/repos/[^/]+/[^/]+/contents/").is_match(path);
        let accept = match (is_search, is_file) {
            (true, _) => "application/vnd.github.text-match+json",
            (_, true) => "application/vnd.github.raw+json",
            _ => "application/vnd.github+json",
        };
        let mut headers = vec![("accept", accept.to_owned())];
        headers.extend(token.map(|token| ("authorization", format!("Bearer {token}"))));
        let response = self.platform.get(&format!("{}{path}", self.api()), &headers).await;
        let unreachable = |_| Error::new(Cause::Network, "GitHub could not be reached. The search links still work.");
        let response = response.map_err(unreachable)?;

        let status = response.status;
        let resumes = self.resumption(&response);
        let next_path = self.next_path(&response);
        let is_ok = (200..300).contains(&status);
        let body = if is_file && is_ok { response.text().await.map(Value::String) } else { response.json().await };
        if is_ok {
            return Ok(Page { body: body.map_err(|error| error.about("GitHub could not be read"))?, next_path });
        }
        let body = body.unwrap_or_default();
        let message = body["message"].as_str().unwrap_or_default();
        if status == 429 || status == 403 && (resumes.is_some() || message.contains("rate limit")) {
            let until = resumes.unwrap_or(self.now() + MINUTE);
            self.platform.cache(self.shelf(), &pause_key, &until).await;
            return Err(self.limited(until));
        }
        Err(refusal(status, message, token.is_some()))
    }

    /// When the limit ends, if the reply says that it is used up.
    fn resumption(&self, response: &Response) -> Option<i64> {
        let number = |name| response.header(name)?.parse::<i64>().ok();
        if let Some(seconds) = number("retry-after") {
            return Some(self.now() + seconds * 1000);
        }
        (number("x-ratelimit-remaining")? == 0).then_some(number("x-ratelimit-reset")? * 1000)
    }

    /// The token goes with every page, so a next page must be on the same API.
    fn next_path(&self, response: &Response) -> Option<String> {
        let next = regex!(r#"<([^>]+)>; rel="next""#).captures(response.header("link")?)?;
        next[1].strip_prefix(self.api()).filter(|path| path.starts_with('/')).map(str::to_owned)
    }

    fn limited(&self, until: i64) -> Error {
        self.resumes.set(Some(until));
        let time = time::format(until).unwrap_or_default();
        let clock = time.get(11..16).unwrap_or_default();
        let minutes = counted(((until - self.now()).max(1) as usize).div_ceil(MINUTE as usize), "minute");
        let advice = if self.token.is_none() { ", and a token raises the limit" } else { "" };
        let message = format!(
            "GitHub's rate limit is used up. It resumes in {minutes}, at {clock} UTC. The search links still work{advice}."
        );
        Error::new(Cause::RateLimit, message)
    }

    /// Tells whether there are further pages.
    async fn pages(&self, mut path: String, each: &mut dyn FnMut(&Value)) -> Result<bool, Error> {
        let most = if self.token().is_some() { PAGES_WITH_TOKEN } else { PAGES };
        for _ in 0..most {
            let page = self.page(&path).await?;
            each(&page.body);
            let Some(next_path) = page.next_path else { return Ok(false) };
            path = next_path;
        }
        Ok(true)
    }

    /// A file at a commit, which never changes.
    pub async fn file(&self, repo: &str, commit: &str, path: &str) -> Result<String, Error> {
        let path = format!("/repos/{repo}/contents/{}?ref={}", encode_path(path), encode(commit));
        let key = format!("file-1/{}{path}", self.api());
        if let Some(text) = self.platform.cached(self.shelf(), &key).await {
            return Ok(text);
        }
        let text = self.page(&path).await?.body.as_str().unwrap_or_default().to_owned();
        self.platform.cache(self.shelf(), &key, &text).await;
        Ok(text)
    }

    /// The merged pull requests between two commits, or the commits where nothing was merged, and whether
    /// GitHub left some out.
    pub async fn changes(&self, repo: &str, base: &str, head: &str) -> Result<(Vec<Change>, bool), Error> {
        let range = self.page(&format!("/repos/{repo}/compare/{base}...{head}")).await?.body;
        let read =
            |commit: &Value| Some(changes::read_message(commit["commit"]["message"].as_str()?, commit["sha"].as_str()));
        let mut all: Vec<Change> = items(&range["commits"]).filter_map(read).collect();
        let is_cut = range["total_commits"].as_u64().is_some_and(|total| total > all.len() as u64);
        if all.iter().any(|change| change.pull.is_some()) {
            all.retain(|change| change.pull.is_some());
        }
        Ok((all, is_cut))
    }
}

fn refusal(status: u16, message: &str, has_token: bool) -> Error {
    let said = if message.is_empty() { format!("status {status}") } else { format!("“{}”", shorten(message, 400)) };
    match status {
        401 | 403 if has_token => {
            Error::new(Cause::Token, format!("GitHub refused the token with {said}. Replace or remove it."))
        }
        401 | 403 | 404 | 410 | 422 => {
            let advice = if has_token { "and that the token may read it" } else { "or add a token if it is private" };
            Error::new(
                Cause::Token,
                format!("GitHub does not show that repository, issue or file: {said}. Check its name, {advice}."),
            )
        }
        _ if message.is_empty() => {
            Error::new(Cause::Network, format!("GitHub answered with {said}. The search links still work."))
        }
        _ => Error::new(
            Cause::Network,
            format!("GitHub answered with status {status}: {said}. The search links still work."),
        ),
    }
}

fn items(page: &Value) -> impl Iterator<Item = &Value> {
    page.as_array().into_iter().flatten()
}
