//! Builds in Google Cloud Storage, through the JSON API: the only route that browsers may use on any bucket.

use super::file::accepted;
use super::url::Place;
use super::{File, Files, Host, Site};
use crate::formats::junit::is_named_as_report;
use crate::formats::prow_json::Record;
use crate::limits;
use crate::order::Order;
use crate::text::encode;

/// A JUnit file need not be named so, but a large XML file that is not is something else.
const UNNAMED_JUNIT_BYTES: u64 = 10 << 20;

#[derive(Clone, Copy)]
pub struct Storage<'a> {
    pub host: &'a dyn Host,
    pub site: &'a Site,
}

#[derive(Default)]
pub struct Listing {
    /// Full names, with sizes.
    pub objects: Vec<(String, u64)>,
    pub folders: Vec<String>,
}

pub enum Refusal {
    Private,
    Absent,
    Other(String),
}

/// The files of a build that its cards are made from.
pub struct BuildFiles {
    pub place: Place,
    pub files: Files,
    /// False where the bucket may be read but not listed, so that these names are guesses.
    pub is_listed: bool,
    /// XML files that are too large to fetch on the chance that they are JUnit.
    pub passed_over: Files,
}

impl Refusal {
    pub fn explain(self, place: &Place) -> String {
        match self {
            Self::Private => format!(
                "The bucket {} is private. Download the build with your own credentials (gcloud storage cp -r {place} .), and open the folder.",
                place.bucket
            ),
            Self::Absent => format!(
                "There is nothing at {place}. The build has probably expired (Kubernetes keeps builds for 90 days), or has not started yet. Check the link, or open a newer build of the job."
            ),
            Self::Other(cause) => format!("The bucket {} could not be read: {cause}.", place.bucket),
        }
    }
}

impl Storage<'_> {
    fn objects_url(&self, bucket: &str) -> String {
        format!("{}/storage/v1/b/{}/o", self.site.endpoints.storage.trim_end_matches('/'), encode(bucket))
    }

    /// The object at `name` under a folder, known by that name.
    pub fn file(&self, folder: &Place, name: &str, size: u64) -> std::rc::Rc<File> {
        let object = encode(format!("{}/{name}", folder.path).trim_start_matches('/'));
        File::remote(name, size, format!("{}/{object}?alt=media", self.objects_url(&folder.bucket)))
    }

    /// Pages may be short or empty, so only a missing token ends the listing.
    pub async fn list(&self, folder: &Place, options: &[(&str, &str)]) -> Result<Listing, Refusal> {
        let prefix = format!("{}/", folder.path);
        let fixed = [("prefix", prefix.as_str()), ("fields", "items(name,size),prefixes,nextPageToken")];
        let query: Vec<String> =
            fixed.iter().chain(options).map(|(key, value)| format!("{key}={}", encode(value))).collect();
        let first_page = format!("{}?{}", self.objects_url(&folder.bucket), query.join("&"));
        let (mut listing, mut url) = (Listing::default(), first_page.clone());
        for _ in 0..limits::FILES / 100 {
            let page = match self.host.get_patiently(&url).await.map_err(Refusal::Other)? {
                response if matches!(response.status, 401 | 403) => return Err(Refusal::Private),
                response if response.status == 404 => return Err(Refusal::Absent),
                response => accepted(response).map_err(Refusal::Other)?.json().await.map_err(Refusal::Other)?,
            };
            let items = |key: &str| page[key].as_array().into_iter().flatten();
            let size = |item: &serde_json::Value| item["size"].as_str().and_then(|size| size.parse().ok()).unwrap_or(0);
            listing
                .objects
                .extend(items("items").filter_map(|item| Some((item["name"].as_str()?.to_owned(), size(item)))));
            listing
                .folders
                .extend(items("prefixes").filter_map(|folder| Some(folder.as_str()?.trim_end_matches('/').to_owned())));
            match page["nextPageToken"].as_str() {
                Some(_) if listing.objects.len() > limits::FILES => break,
                Some(token) => url = format!("{first_page}&pageToken={}", encode(token)),
                None => return Ok(listing),
            }
        }
        Err(Refusal::Other(format!("{folder} holds more than the limit of {} files", limits::FILES)))
    }

    pub async fn files(&self, folder: &Place, options: &[(&str, &str)]) -> Result<Files, Refusal> {
        let objects = self.list(folder, options).await?.objects;
        let file = |(name, size): &(String, u64)| {
            let name = name
                .strip_prefix(&folder.path)?
                .strip_prefix('/')
                .filter(|name| !name.is_empty() && !name.ends_with('/'))?;
            Some(self.file(folder, name, *size))
        };
        Ok(objects.iter().filter_map(file).collect())
    }

    /// The first line of a small object.
    pub async fn text(&self, object: &Place) -> Option<String> {
        let opened = self.file(&object.with_path(""), &object.path, 0).open(self.host, &|_| {}).await.ok()?;
        Some(opened.head.lines().next()?.trim().to_owned())
    }

    /// Where the symlink beside a build's path leads.
    pub async fn follow(&self, link: &Place) -> Option<Place> {
        let target = self.text(&link.with_path(format!("{}.txt", link.path))).await?;
        let (bucket, path) = target.strip_prefix("gs://")?.split_once('/')?;
        Some(Place { bucket: bucket.to_owned(), path: path.trim_end_matches('/').to_owned() })
    }

    /// Each place under its bucket's present name, and then as it was given.
    pub fn spellings(&self, places: &[Place]) -> Vec<Place> {
        let renamed = |place: &Place| {
            Some(Place { bucket: self.site.renamed_buckets.get(&place.bucket)?.clone(), path: place.path.clone() })
        };
        places.iter().flat_map(|place| renamed(place).into_iter().chain([place.clone()])).collect()
    }

    /// The first of the places that holds a build.
    pub async fn find_build(&self, places: &[Place]) -> Result<BuildFiles, String> {
        let mut refusals = Vec::new();
        for place in self.spellings(places) {
            let is_link = place.path.contains("pr-logs/directory/");
            let mut found = if is_link { Err(Refusal::Absent) } else { self.build(&place).await };
            if matches!(found, Err(Refusal::Absent))
                && let Some(target) = self.follow(&place).await
            {
                for target in self.spellings(&[target]) {
                    if found.is_err() {
                        found = self.build(&target).await;
                    }
                }
            } else if is_link {
                found = self.build(&place).await;
            }
            match found {
                Ok(build) => return Ok(build),
                Err(refusal) => refusals.push((refusal, place)),
            }
        }
        // Not knowing is worse than knowing that it is private, and that worse than finding nothing.
        let gravity =
            |(refusal, _): &(Refusal, Place)| [matches!(refusal, Refusal::Absent), matches!(refusal, Refusal::Private)];
        Err(refusals
            .into_iter()
            .min_by_key(gravity)
            .map(|(refusal, place)| refusal.explain(&place))
            .unwrap_or_default())
    }

    pub async fn build(&self, place: &Place) -> Result<BuildFiles, Refusal> {
        let listings =
            futures::join!(self.files(place, &[("delimiter", "/")]), self.files(place, &[("matchGlob", "**/*.xml*")]));
        let (mut files, reports) = match listings {
            (Err(Refusal::Private), _) => return self.unlisted_build(place).await,
            (root, reports) => (root?, reports?),
        };
        files.retain(|file| file.path.ends_with("build-log.txt") || Record::by_name(&file.path).is_some());
        // The log comes first: it is the largest download, and the likeliest to give a first card.
        files.order_by(|file| !file.path.ends_with(".txt"));
        let (reports, passed_over): (Files, Files) = reports
            .into_iter()
            .filter(|file| is_named_as_report(&file.path))
            .partition(|file| file.size < UNNAMED_JUNIT_BYTES || file.path.to_lowercase().contains("junit"));
        files.extend(reports);
        if files.is_empty() {
            Err(Refusal::Absent)
        } else {
            Ok(BuildFiles { place: place.clone(), files, is_listed: true, passed_over })
        }
    }

    /// Listing and reading are separate permissions.
    async fn unlisted_build(&self, place: &Place) -> Result<BuildFiles, Refusal> {
        let names = [
            "build-log.txt",
            "started.json",
            "finished.json",
            "prowjob.json",
            "podinfo.json",
            "artifacts/junit_01.xml",
        ];
        let attempts = names.map(async |name| {
            let file = self.file(place, name, 0);
            file.open(self.host, &|_| {}).await.is_ok().then_some(file)
        });
        let files: Files = futures::future::join_all(attempts).await.into_iter().flatten().collect();
        if files.is_empty() {
            Err(Refusal::Private)
        } else {
            Ok(BuildFiles { place: place.clone(), files, is_listed: false, passed_over: Files::new() })
        }
    }
}
