//! Gives a document an address, from which the page can show or save it.

use crate::blob::io_error;
use crate::host::store;
use prowlight::labels::file_name;
use prowlight::model::Error;
use prowlight::protocol::Download;
use prowlight::scan::unpack::{chunks, image_type};
use prowlight::viewer::Document;

/// The bytes are the unpacked ones, so the name loses its packer's suffix.
pub async fn of(document: &Document) -> Result<Download, Error> {
    let mut fault = None;
    let until_fault = chunks(document.blob.reader()).map_while(|chunk| chunk.map_err(|error| fault = Some(error)).ok());
    let stored =
        store(futures::stream::iter(until_fault.map(|chunk| chunk.as_slice().into()))).await.map_err(io_error)?;
    if let Some(fault) = fault {
        return Err(Error::from(fault).about(&document.title));
    }
    // With any other type, a browser might run it as a page of this site.
    let media_type = image_type(&document.blob).unwrap_or("application/octet-stream");
    let typed = stored.slice_with_f64_and_f64_and_content_type(0.0, stored.size(), media_type).map_err(io_error)?;
    let name = file_name(&document.title).trim_end_matches(".gz").trim_end_matches(".zst").replace(".tgz", ".tar");
    let name = if document.origins.is_empty() { name } else { "lines.txt".to_owned() };
    Ok(Download { name, url: web_sys::Url::create_object_url_with_blob(&typed).map_err(io_error)? })
}
