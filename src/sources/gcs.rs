//! Google Cloud Storage, through the JSON API: the only route that browsers may use on any bucket.

use super::{File, Files, Platform};
use crate::limits;
use crate::model::{Cause, Error};
use crate::text::encode;
use serde::Deserialize;
use std::rc::Rc;

const GZIP_OVERHEAD_BYTES: u64 = 64;

/// A folder or object in a bucket, with no slash at either end.
#[derive(Clone, Debug, PartialEq)]
pub struct Place {
    pub bucket: String,
    pub path: String,
}

impl Place {
    pub fn new(bucket: &str, path: impl Into<String>) -> Self {
        Self { bucket: bucket.to_owned(), path: path.into() }
    }

    pub fn name(&self) -> &str {
        crate::labels::file_name(&self.path)
    }

    pub fn parent(&self) -> Self {
        self.with_path(self.path.rsplit_once('/').map_or("", |(parent, _)| parent))
    }

    /// From `gs://bucket/path`.
    pub fn parse(address: &str) -> Option<Self> {
        let (bucket, path) = address.strip_prefix("gs://")?.split_once('/')?;
        Some(Self { bucket: bucket.to_owned(), path: path.trim_end_matches('/').to_owned() })
    }

    pub fn with_path(&self, path: impl Into<String>) -> Self {
        Self { bucket: self.bucket.clone(), path: path.into() }
    }

    pub fn join(&self, rest: &str) -> Self {
        self.with_path(format!("{}/{rest}", self.path))
    }
}

impl std::fmt::Display for Place {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "gs://{}/{}", self.bucket, self.path)
    }
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Listing {
    pub items: Vec<Object>,
    /// Folders, each with its slash.
    pub prefixes: Vec<String>,
    next_page_token: Option<String>,
}

impl Listing {
    pub fn is_empty(&self) -> bool {
        self.items.is_empty() && self.prefixes.is_empty()
    }
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Object {
    pub name: String,
    size: String,
    content_encoding: String,
}

impl Object {
    /// The fewest bytes in a whole download. One that is stored as gzip arrives unpacked, and a tiny one shrinks.
    fn least_size(&self) -> u64 {
        let overhead = if self.content_encoding == "gzip" { GZIP_OVERHEAD_BYTES } else { 0 };
        self.size.parse().unwrap_or(0u64).saturating_sub(overhead)
    }
}

#[derive(Clone, Copy)]
pub struct Storage<'a>(pub &'a Platform);

impl Storage<'_> {
    fn objects_url(&self, bucket: &str) -> String {
        format!("{}/storage/v1/b/{}/o", self.0.site.endpoints.storage.trim_end_matches('/'), encode(bucket))
    }

    /// The object at `name` under a folder, known by that name.
    pub fn file(&self, folder: &Place, name: &str, size: u64) -> Rc<File> {
        File::remote(name, size, self.media_url(folder, name))
    }

    fn media_url(&self, folder: &Place, name: &str) -> String {
        let object = encode(format!("{}/{name}", folder.path).trim_start_matches('/'));
        format!("{}/{object}?alt=media", self.objects_url(&folder.bucket))
    }

    /// Pages may be short or empty, so only a missing token ends the listing.
    pub async fn list(&self, folder: &Place, options: &[(&str, &str)]) -> Result<Listing, Error> {
        let prefix = format!("{}/", folder.path);
        let fixed =
            [("prefix", prefix.as_str()), ("fields", "items(name,size,contentEncoding),prefixes,nextPageToken")];
        let query: Vec<String> =
            fixed.iter().chain(options).map(|(key, value)| format!("{key}={}", encode(value))).collect();
        let first_page = format!("{}?{}", self.objects_url(&folder.bucket), query.join("&"));
        let mut url = first_page.clone();
        let mut listing = Listing::default();
        for _ in 0..limits::FILES / 100 {
            let page = self.page(&url).await.map_err(|error| explained(&error, folder))?;
            listing.items.extend(page.items);
            listing.prefixes.extend(page.prefixes);
            let Some(token) = page.next_page_token else { return Ok(listing) };
            if listing.items.len() > limits::FILES {
                break;
            }
            url = format!("{first_page}&pageToken={}", encode(&token));
        }
        Err(Error::new(Cause::Limit, format!("{folder} holds more than the limit of {} files.", limits::FILES)))
    }

    async fn page(&self, url: &str) -> Result<Listing, Error> {
        self.0.get_patiently(url).await?.json().await
    }

    pub async fn files(&self, folder: &Place, options: &[(&str, &str)]) -> Result<Files, Error> {
        let file = |object: &Object| {
            let name = object.name.strip_prefix(&folder.path)?.strip_prefix('/')?;
            let is_folder = name.is_empty() || name.ends_with('/');
            (!is_folder).then(|| match object.content_encoding.as_str() {
                "gzip" => File::remote_and_encoded(name, object.least_size().max(1), self.media_url(folder, name)),
                _ => self.file(folder, name, object.least_size()),
            })
        };
        Ok(self.list(folder, options).await?.items.iter().filter_map(file).collect())
    }

    /// Those that lie directly in a folder. What is in them is not walked.
    pub async fn folders(&self, folder: &Place) -> Result<Vec<Place>, Error> {
        let listing = self.list(folder, &[("delimiter", "/")]).await?;
        Ok(listing.prefixes.iter().map(|path| folder.with_path(path.trim_end_matches('/'))).collect())
    }

    /// Of a small object.
    pub async fn text(&self, object: &Place) -> Result<String, Error> {
        let file = self.file(&object.with_path(""), &object.path, 0);
        file.open(self.0, &|_, _| {}).await.whole()?.head()
    }

    pub async fn first_line(&self, object: &Place) -> Result<String, Error> {
        Ok(self.text(object).await?.lines().next().unwrap_or_default().trim().to_owned())
    }
}

/// Says what a fault at a place means for someone who wants a build from there.
pub fn explained(error: &Error, place: &Place) -> Error {
    match error.cause {
        Cause::Absent => nothing_at(place),
        Cause::Private => Error::new(
            Cause::Private,
            format!(
                "The bucket {} is private. Download the build with your own credentials \
                 (gcloud storage cp -r {place} .), and open the folder.",
                place.bucket
            ),
        ),
        _ => error.about(&format!("The bucket {} could not be read", place.bucket)),
    }
}

pub fn nothing_at(place: &Place) -> Error {
    let message = format!(
        "There is nothing at {place}. The build has probably expired (Kubernetes keeps builds for 90 days), \
         or has not started yet. Check the link, or open a newer build of the job."
    );
    Error::new(Cause::Absent, message)
}
