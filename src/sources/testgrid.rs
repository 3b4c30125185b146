//! TestGrid's REST API. It leaves out every field that is zero or empty, and a page cannot read its errors.

use super::Platform;
use crate::model::{Cause, Error};
use serde::Deserialize;
use serde::de::DeserializeOwned;

const ATTEMPTS: usize = 3;

#[derive(Clone, Copy)]
pub struct TestGrid<'a> {
    pub platform: &'a Platform,
    pub dashboard: &'a str,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Reply {
    tab_summaries: Vec<Summary>,
    headers: Vec<Header>,
    rows: Vec<Row>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Summary {
    tab_name: String,
    overall_status: String,
}

pub struct Tab {
    pub name: String,
    pub is_failing: bool,
}

/// A column, which is one build.
#[derive(Clone, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct Header {
    pub build: String,
    pub started: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Row {
    pub name: String,
    pub cells: Vec<Cell>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Cell {
    result: u8,
    pub message: String,
}

#[derive(Clone, Copy, PartialEq)]
pub enum CellResult {
    Passed,
    Failed,
    Flaked,
    Running,
    None,
}

impl Cell {
    pub fn result(&self) -> CellResult {
        match self.result {
            1..=3 | 15 => CellResult::Passed,
            4 => CellResult::Running,
            9..=12 | 14 => CellResult::Failed,
            13 => CellResult::Flaked,
            _ => CellResult::None,
        }
    }
}

/// As the server looks a name up.
pub fn normalised(name: &str) -> String {
    name.chars().filter(char::is_ascii_alphanumeric).collect::<String>().to_lowercase()
}

impl TestGrid<'_> {
    async fn get<T: DeserializeOwned>(&self, path: &str) -> Result<T, Error> {
        let api = self.platform.site.endpoints.testgrid.trim_end_matches('/');
        let url = format!("{api}/api/v1/dashboards/{}/{path}", normalised(self.dashboard));
        let unanswered = |_| Error::new(Cause::Network, "TestGrid has nothing of that name, or cannot be reached");
        self.platform.get_patiently(&url).await.map_err(unanswered)?.json().await
    }

    /// The failing ones first.
    pub async fn tabs(&self) -> Result<Vec<Tab>, Error> {
        let mut tabs = self.get::<Reply>("tab-summaries").await?.tab_summaries;
        tabs.sort_by_key(|tab| (tab.overall_status != "FAILING", tab.overall_status == "PASSING"));
        Ok(tabs
            .into_iter()
            .map(|tab| Tab { is_failing: tab.overall_status == "FAILING", name: tab.tab_name })
            .collect())
    }

    /// Newest first.
    pub async fn headers(&self, tab: &str) -> Result<Vec<Header>, Error> {
        Ok(self.get::<Reply>(&format!("tabs/{}/headers", normalised(tab))).await?.headers)
    }

    /// Cells belong to headers by their place, and a column may arrive between the two requests.
    pub async fn table(&self, tab: &str, mut headers: Vec<Header>) -> Result<(Vec<Header>, Vec<Row>), Error> {
        for _ in 0..ATTEMPTS {
            let rows = self.get::<Reply>(&format!("tabs/{}/rows", normalised(tab))).await?.rows;
            let before = std::mem::replace(&mut headers, self.headers(tab).await?);
            if before == headers {
                return Ok((headers, rows));
            }
        }
        Err(Error::new(Cause::Network, "its columns kept changing while it was read"))
    }
}
