//! The checks that Kubernetes' `make verify` runs.
//!
//! ```text
//! Verifying verify-gofmt.sh
//! Run ./hack/update-gofmt.sh
//! FAILED   verify-gofmt.sh    12s
//! ```

use super::{Dialect, Extent, Mark, argument, test};
use crate::formats::{Finding, Runner, likely};

pub const VERIFY: Dialect = Dialect {
    runner: &Runner { name: "verify", rerun: |failure| argument(&format!("hack/{}", failure.name)), ..Runner::GUEST },
    starts: &["Verifying verify-"],
    ends: &[],
    extent: Extent::Judged,
    read,
    explain: |finding| Some(Finding { headline: likely::headline_of(&finding.message), ..finding }),
};

fn read(line: &str, _: Option<&str>) -> Option<Mark> {
    let parts = regex!(r"^(Verifying|FAILED|SUCCESS) +(verify-([\w-]+)\.(?:sh|py))").captures(line)?;
    Some(match &parts[1] {
        // Its JUnit file has the short name.
        "Verifying" => Mark::Heading(Finding { alias: Some(parts[3].to_owned()), ..test(&parts[2], None) }),
        "FAILED" => Mark::Failed,
        _ => Mark::End,
    })
}
