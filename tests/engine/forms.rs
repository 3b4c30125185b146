//! The same log, packed and encoded in every way that is read.

use crate::support::{analyse, case, digest, report};
use flate2::{Compression, write::GzEncoder};
use std::io::{Cursor, Write};

pub fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

pub fn tar(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut builder = tar::Builder::new(Vec::new());
    for (path, bytes) in files {
        let mut header = tar::Header::new_gnu();
        header.set_size(bytes.len() as u64);
        builder.append_data(&mut header, path, *bytes).unwrap();
    }
    builder.into_inner().unwrap()
}

fn zip(path: &str, bytes: &[u8]) -> Vec<u8> {
    let mut writer = zip::ZipWriter::new(Cursor::new(Vec::new()));
    writer.start_file(path, zip::write::SimpleFileOptions::default()).unwrap();
    writer.write_all(bytes).unwrap();
    writer.finish().unwrap().into_inner()
}

pub fn zstd(bytes: &[u8]) -> Vec<u8> {
    ruzstd::encoding::compress_to_vec(bytes, ruzstd::encoding::CompressionLevel::Fastest)
}

#[test]
fn packing_and_encoding_change_nothing() {
    for name in ["ginkgo-v2.log", "junit-dialects.xml"] {
        let text = case(name);
        let (bytes, (start, end)) = (text.as_bytes(), text.as_bytes().split_at(300));
        let utf16 =
            |unit: fn(u16) -> [u8; 2]| format!("\u{feff}{text}").encode_utf16().flat_map(unit).collect::<Vec<u8>>();
        let forms = [
            ("BOM", format!("\u{feff}{text}").into_bytes()),
            ("UTF-16 LE", utf16(u16::to_le_bytes)),
            ("UTF-16 BE", utf16(u16::to_be_bytes)),
            ("carriage returns alone", text.replace('\n', "\r").into()),
            ("no-break spaces", text.replace("  ", "\u{a0} ").into()),
            ("no last newline", text.trim_end().into()),
            ("gzip of two members", [gzip(start), gzip(end)].concat()),
            ("zstd of two frames", [zstd(start), zstd(end)].concat()),
            ("zip", zip("run/log", bytes)),
            ("tar.gz", gzip(&tar(&[("./run/log", bytes)]))),
            ("gzip in a zip in a tar", tar(&[("logs.zip", &zip("log.gz", &gzip(bytes)))])),
        ];
        for (form, packed) in forms {
            assert_eq!(digest(&report(packed)), digest(&report(text.as_str())), "{name} as {form}");
        }
    }
}

#[test]
fn fences_progress_lines_and_invalid_bytes_leave_the_failures() {
    let names = |bytes: Vec<u8>| {
        report(bytes)
            .failures
            .iter()
            .map(|failure| (failure.name.clone(), failure.headline.clone()))
            .collect::<Vec<_>>()
    };
    for name in ["go-test.log", "junit-dialects.xml", "podinfo-evicted.json"] {
        assert_eq!(names(format!("```text\n{}```\n", case(name)).into()), names(case(name).into()));
    }
    let log = case("go-test.log");
    assert_eq!(names([b"\xff\xc3 caf\xe9\n10%\r50%\r", log.as_bytes()].concat()), names(log.clone().into()));
    let wrapped = |line: &str| format!("{}\n", serde_json::json!({"log": format!("{line}\n"), "stream": "stdout"}));
    assert_eq!(names(log.lines().map(wrapped).collect::<String>().into()), names(log.into()));
}

#[test]
fn a_cut_archive_gives_what_it_has_and_a_warning() {
    let noise: String = (0..20_000).map(|line| format!("line {}\n", line * 7919 % 10_007)).collect();
    let packed = gzip(format!("{}{noise}", case("go-test.log")).as_bytes());
    let cut = report(&packed[..packed.len() / 2]);
    assert_eq!(cut.failures.len(), 4);
    assert!(cut.warning().contains("could be unpacked"), "{:?}", cut.gaps);
}

#[test]
fn a_binary_file_is_named_and_the_rest_is_read() {
    let binary: Vec<u8> = (0..=255).cycle().take(4000).collect();
    assert!(analyse(vec![("core", binary.clone().into())]).err().unwrap().message.starts_with("core is a binary file"));
    let both = report(tar(&[("core", &binary), ("log", case("go-test.log").as_bytes())]));
    assert_eq!((both.failures.len(), both.warnings.len()), (4, 1));
}

#[test]
fn a_broken_record_is_named_whatever_its_file_is_called() {
    let report = report(case("podinfo-evicted.json").replacen('}', ",}", 1));
    assert!(report.warning().contains("not valid JSON (trailing comma"), "{:?}", report.gaps);
}

#[test]
fn no_break_spaces_are_spaces_wherever_the_first_one_stands() {
    let filler = "a quiet line\n".repeat(5000);
    let log = case("ginkgo-v2.log");
    assert_eq!(report(format!("{filler}{}", log.replace(' ', "\u{a0}"))), report(format!("{filler}{log}")));
}

#[test]
fn junit_is_read_in_its_declared_encoding_and_behind_a_remark() {
    let xml = |encoding: &str| {
        format!(
            "<?xml version='1.0' encoding='{encoding}'?>\n<testsuite><testcase name='prüft'><failure/></testcase></testsuite>"
        )
    };
    let latin: Vec<u8> = xml("ISO-8859-1").chars().map(|character| character as u8).collect();
    for bytes in [latin, format!("Unable to use a TTY\n{}", xml("UTF-8")).into()] {
        assert_eq!(report(bytes).failures[0].name, "prüft");
    }
}

#[test]
fn a_saved_web_page_gives_no_garbled_cards() {
    let page = "<!DOCTYPE html><div><span>--- FAIL: TestCart (0.00s)\n--- FAIL: TestVan (0.00s)\n</span></div>";
    let error = analyse(vec![("log.html", page.into())]).err().unwrap();
    assert!(error.message.contains("it is a web page"), "{error}");
}
