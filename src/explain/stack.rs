//! Stack traces of Go and the JVM.

use crate::model::card::Frame;
use crate::vocabulary::SourceLine;

const STANDARD_PACKAGES: &str = "runtime testing reflect sync panic internal syscall os net time io bufio context fmt \
                                 flag strings encoding crypto java jdk sun junit";
const FRAMEWORKS: [&str; 15] = [
    "onsi/ginkgo",
    "onsi/gomega",
    "stretchr/testify",
    "gotest.tools/v3/assert",
    "e2e/framework/ginkgowrapper",
    "apimachinery/pkg/util/runtime",
    "apimachinery/pkg/util/wait",
    "_testmain.go",
    "org.junit",
    "org.apache.maven",
    "org.gradle",
    "org.hamcrest",
    "org.assertj",
    "org.opentest4j",
    "org.testng",
];

/// The frame that starts at the first of these lines, and how many lines it takes.
pub fn frame(lines: &[&str]) -> Option<(Frame, usize)> {
    let first = lines.first()?.trim().trim_start_matches("> ");
    let (function, place, length) = match first.strip_prefix("at ") {
        Some(call) => call.strip_suffix(')')?.split_once('(').map(|(function, place)| (function, place, 1))?,
        None => {
            let place = lines.get(1)?.trim().split(" +0x").next()?;
            let function = first.trim_start_matches("created by ").split(" in goroutine").next()?;
            let function =
                function.strip_suffix(')').and_then(|call| call.rsplit_once('(')).map_or(function, |call| call.0);
            let is_go =
                SourceLine::parse(place).is_some_and(|place| place.file.ends_with(".go") || place.file.ends_with(".s"));
            (is_go && !function.is_empty() && !function.contains([' ', ':'])).then_some((function, place, 2))?
        }
    };
    Some((
        Frame { function: function.to_owned(), place: place.to_owned(), own: is_own(function, place), url: None },
        length,
    ))
}

fn is_own(function: &str, place: &str) -> bool {
    let package = function.split(['.', '/']).next().unwrap_or_default();
    let is_standard = STANDARD_PACKAGES.split(' ').any(|standard| standard == package);
    !is_standard && !FRAMEWORKS.iter().any(|framework| function.contains(framework) || place.contains(framework))
}

/// The innermost frame of the project's own code.
pub fn first_own(text: &str) -> Option<Frame> {
    let lines: Vec<&str> = text.lines().take(400).collect();
    (0..lines.len()).filter_map(|at| frame(&lines[at..])).map(|(frame, _)| frame).find(|frame| frame.own)
}
