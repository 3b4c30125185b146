//! Serves the page on loopback, with the inputs that were named on the command line and nothing else.

use crate::{host, inputs};
use prowlight::scan::Blob;
use prowlight::sources::url::{self, Target};
use serde_json::{Value, json};
use std::io::Read;
use std::path::PathBuf;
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

struct Offer {
    /// What `inputs.json` lists: links that the page can open itself, and files that it fetches from here.
    manifest: Vec<Value>,
    files: Vec<Blob>,
    site: String,
}

pub fn run(args: &ServeArgs) -> Result<(), String> {
    if page_file("index.html").is_none() {
        return Err("this build has no page; run `./dev package` in a checkout and install what it prints.".to_owned());
    }
    let offer = gather(args)?;
    let server = Server::http(("127.0.0.1", args.port))
        .map_err(|error| format!("cannot listen on port {}: {error}", args.port))?;
    let port = server.server_addr().to_ip().map_or(args.port, |address| address.port());
    println!("Prowlight is at http://127.0.0.1:{port}/{}", if offer.manifest.is_empty() { "" } else { "?inputs" });
    for request in server.incoming_requests() {
        let response = answer(&request, &offer, port);
        // A page that was closed is no fault of ours.
        let _ = request.respond(response);
    }
    Ok(())
}

fn gather(args: &ServeArgs) -> Result<Offer, String> {
    let site = crate::site(args.site.as_ref())?;
    let mut offer = Offer {
        manifest: Vec::new(),
        files: Vec::new(),
        site: serde_json::to_string(&site).map_err(|error| error.to_string())?,
    };
    let mut problems = Vec::new();
    for input in &args.inputs {
        let blobs = match inputs::is_url(input).then(|| url::parse(input, &site)).transpose()? {
            Some(Target::Plain(url)) => vec![(url::last_segment(&url).to_owned(), download(&url)?)],
            Some(_) => {
                offer.manifest.push(json!({ "url": input }));
                continue;
            }
            None => inputs::blobs(input, &mut problems),
        };
        for (path, blob) in blobs {
            offer
                .manifest
                .push(json!({ "path": path, "size": blob.size(), "href": format!("inputs/{}", offer.files.len()) }));
            offer.files.push(blob);
        }
    }
    if offer.manifest.is_empty() && !problems.is_empty() {
        return Err(problems.join("\n"));
    }
    crate::complain(&problems.join("\n"));
    Ok(offer)
}

/// Fetched once, before serving starts: no request from a page ever makes this program fetch anything.
fn download(url: &str) -> Result<Blob, String> {
    let name = url::last_segment(url);
    let response =
        host::agent().get(url).call().map_err(|error| format!("{name}: the server could not be reached ({error})."))?;
    if !response.status().is_success() {
        return Err(format!("{name}: the server answered with status {}.", response.status()));
    }
    crate::disk::spool_reader(response.into_body().into_reader())
        .map_err(|error| format!("{name}: the download broke off ({error})."))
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
    let input = || offer.files.get(path.strip_prefix("inputs/")?.parse::<usize>().ok()?).cloned();
    let (status, body) = match path {
        _ if !is_allowed => (403, "Forbidden\n".into()),
        _ if !matches!(request.method(), Method::Get | Method::Head) => (405, "Only GET is served\n".into()),
        "inputs.json" => (200, Value::from(offer.manifest.clone()).to_string().into()),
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
