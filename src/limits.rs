//! The limits that `docs/formats.md` states. Passing one always leaves a warning or a visible mark.

const KIB: usize = 1 << 10;
const MIB: usize = 1 << 20;

pub const LINE_BYTES: usize = 16 * MIB;
pub const DOWNLOAD_BYTES: u64 = 16 << 30;
/// All that one input unpacks to.
pub const UNPACKED_BYTES: u64 = 32 << 30;
/// Real logs shrink to about a twentieth; a bomb shrinks to a thousandth.
pub const UNPACK_RATIO: u64 = 500;
/// This much is allowed beyond the ratio, since a log of one repeated line is a real thing.
pub const UNPACK_FREE_BYTES: u64 = 64 << 20;
/// Layers of compression, and of archives within archives.
pub const NESTING: usize = 4;
pub const FILES: usize = 200_000;
pub const XML_DEPTH: usize = 256;
/// One tag, comment or CDATA section.
pub const XML_NODE_BYTES: usize = 256 * MIB;
/// A document that is read whole: JSON or a merge log.
pub const DOCUMENT_BYTES: u64 = 256 << 20;
/// In one survey.
pub const JOBS: usize = 500;
pub const FAILURES: usize = 100_000;
pub const NAME_BYTES: usize = 16 * KIB;
pub const MESSAGE_BYTES: usize = 128 * KIB;
pub const OUTPUT_BYTES: usize = 256 * KIB;
/// Text kept for all failures together. Past it, each further failure keeps `SPARE_TEXT_BYTES`.
pub const KEPT_TEXT_BYTES: usize = 128 * MIB;
pub const SPARE_TEXT_BYTES: usize = 2 * KIB;
/// How much of one line the viewer draws until it is expanded.
pub const SHOWN_LINE_BYTES: usize = 16 * KIB;
pub const COPIED_BYTES: usize = 64 * MIB;
/// Lines in a merged view: those of an object, or those that a green run lacks.
pub const MERGED_LINES: usize = 50_000;
/// Failures that get issues and history.
pub const LOOKED_UP_FAILURES: usize = 1000;
pub const FAILURES_WITH_CLUES: usize = 200;
/// A request is given up when no bytes have come for this long.
pub const STALL_SECONDS: u32 = 20;
/// Without asking, this many files are fetched for clues, and they may unpack to this many times the bytes that may
/// be downloaded.
pub const UNASKED_FILES: u64 = 80;
pub const UNPACKED_FOR_EACH_DOWNLOADED: u64 = 5;
