//! Serves the page on loopback, with the inputs that were named on the command line and nothing else.

use crate::host::Native;
use crate::inputs::{self, Content, LocalFile};
use crate::scratch::Scratch;
use prowlight::model::{Cause, Error};
use prowlight::protocol::Offered;
use prowlight::scan::Blob;
use prowlight::sources::link::{Link, refused};
use prowlight::sources::{File, Platform, ci};
use std::io::Read;
use std::path::PathBuf;
use std::rc::Rc;
use tiny_http::{Header, Method, Request, Response, Server, StatusCode};

#[derive(clap::Args)]
pub struct ServeArgs {
    /// A URL, a file, a folder, an archive, or - for standard input
    #[arg(value_name = "INPUT")]
    inputs: Vec<String>,
    /// The port to listen on [default: any free one]
    #[arg(long, default_value_t = 0, hide_default_value = true)]
    port: u16,
    /// Your own Prow hosts, repositories, labels and error patterns
    #[arg(long, value_name = "FILE")]
    site: Option<PathBuf>,
}

#[cfg(has_page)]
fn page_file(path: &str) -> Option<&'static [u8]> {
    static PAGE: include_dir::Dir = include_dir::include_dir!("$CARGO_MANIFEST_DIR/dist");
    PAGE.get_file(path).map(include_dir::File::contents)
}

#[cfg(not(has_page))]
fn page_file(_: &str) -> Option<&'static [u8]> {
    None
}

#[derive(Default)]
struct Offer {
    /// Those that the page can open itself.
    links: Vec<String>,
    /// Those that it fetches from here. Each says whether it was named by itself, rather than by its folder.
    files: Vec<(LocalFile, bool)>,
    site: String,
}

impl Offer {
    /// What `inputs.json` lists, with the sizes that the files have now.
    fn manifest(&self) -> Vec<Offered> {
        let file = |(at, (file, is_named)): (usize, &(LocalFile, bool))| Offered::File {
            path: file.name.clone(),
            size: file.blob().map_or(0, |blob| blob.size()),
            href: format!("inputs/{at}"),
            is_named: *is_named,
        };
        self.links.iter().cloned().map(Offered::Link).chain(self.files.iter().enumerate().map(file)).collect()
    }
}

pub fn run(args: &ServeArgs) -> Result<(), Error> {
    if page_file("index.html").is_none() {
        return Err(refused("this build has no page; run `./dev package` in a checkout and install what it prints."));
    }
    let offer = gather(args)?;
    let server = Server::http(("127.0.0.1", args.port))
        .map_err(|error| Error::new(Cause::Network, format!("cannot listen on port {}: {error}", args.port)))?;
    let port = server.server_addr().to_ip().map_or(args.port, |address| address.port());
    println!("Prowlight is at http://127.0.0.1:{port}/{}", if args.inputs.is_empty() { "" } else { "?inputs" });
    for request in server.incoming_requests() {
        let response = answer(&request, &offer, port);
        // A page that was closed is no fault of ours.
        let _ = request.respond(response);
    }
    Ok(())
}

fn gather(args: &ServeArgs) -> Result<Offer, Error> {
    let scratch = Scratch::default();
    let platform = Platform::new(Rc::new(Native::online(scratch.clone())), crate::site(args.site.as_ref())?);
    let mut offer = Offer { site: json(&platform.site), ..Offer::default() };
    let mut problems = Vec::new();
    for input in &args.inputs {
        if !inputs::is_url(input) {
            let found = inputs::find(input, &scratch);
            offer.files.extend(found.files.into_iter().map(|file| (file, !found.is_folder)));
            problems.extend(found.unreadable.iter().map(|(name, error)| error.about(name)));
            continue;
        }
        let link = Link::parse(input)?;
        if link.issue().is_some() || ci::systems(&platform, None).iter().any(|system| system.owns(&link)) {
            offer.links.push(input.clone());
        } else {
            offer.files.push((download(&platform, &link)?, true));
        }
    }
    match Error::joined(&problems) {
        Some(error) if offer.links.is_empty() && offer.files.is_empty() => return Err(error),
        Some(error) => crate::complain(&error),
        None => {}
    }
    Ok(offer)
}

/// Fetched once, before serving starts: no request from a page ever makes this program fetch anything.
fn download(platform: &Platform, link: &Link) -> Result<LocalFile, Error> {
    let (name, address) = link.download();
    let opened = futures::executor::block_on(File::remote(&name, 0, address).open(platform, &|_, _| {}));
    let blob = opened.whole().map_err(|error| error.about(&name))?.blob.clone();
    Ok(LocalFile { name, content: Content::Kept(blob) })
}

fn json(value: &impl serde::Serialize) -> String {
    serde_json::to_string(value).expect("its keys are text")
}

fn answer(request: &Request, offer: &Offer, port: u16) -> Response<Box<dyn Read>> {
    let header = |name: &'static str| {
        request.headers().iter().find(|header| header.field.equiv(name)).map(|header| header.value.as_str())
    };
    // The Host check stops DNS rebinding; the others stop any other site's page from asking.
    let is_own =
        |address: &str| [format!("127.0.0.1:{port}"), format!("localhost:{port}")].contains(&address.to_owned());
    let path = request.url().split('?').next().unwrap_or_default().trim_start_matches('/');
    let is_allowed = header("Host").is_some_and(is_own)
        && header("Origin").is_none_or(|origin| origin.strip_prefix("http://").is_some_and(is_own))
        && (path.is_empty() || header("Sec-Fetch-Site").is_none_or(|site| matches!(site, "same-origin" | "none")));
    let path = if path.is_empty() { "index.html" } else { path };
    let input = || offer.files.get(path.strip_prefix("inputs/")?.parse::<usize>().ok()?)?.0.blob().ok();
    let (status, body) = match path {
        _ if !is_allowed => (403, "Forbidden\n".into()),
        _ if !matches!(request.method(), Method::Get | Method::Head) => (405, "Only GET is served\n".into()),
        "inputs.json" => (200, json(&offer.manifest()).into()),
        "site.json" => (200, offer.site.as_str().into()),
        _ => {
            input().or_else(|| page_file(path).map(Blob::from)).map_or((404, "Not found\n".into()), |body| (200, body))
        }
    };
    let content_type = match path.rsplit_once('.').filter(|_| status == 200).map(|(_, extension)| extension) {
        Some("html") => "text/html; charset=utf-8",
        Some("js") => "text/javascript",
        Some("css") => "text/css",
        Some("wasm") => "application/wasm",
        Some("svg") => "image/svg+xml",
        Some("json") => "application/json",
        _ => "text/plain; charset=utf-8",
    };
    let headers = [
        ("Content-Type", content_type),
        ("X-Content-Type-Options", "nosniff"),
        ("Cache-Control", "no-store"),
        ("X-Frame-Options", "DENY"),
    ];
    let headers = headers.into_iter().filter_map(|(name, value)| Header::from_bytes(name, value).ok()).collect();
    Response::new(StatusCode(status), headers, Box::new(body.reader()), Some(body.size() as usize), None)
}
