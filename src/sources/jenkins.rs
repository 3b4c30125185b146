//! Jenkins, of which only a build's console is read.

/// The path of a Jenkins build's console, from any page of that build.
pub fn console_path(path: &str) -> Option<String> {
    let classic = regex!(
        r"^(.*/job/[^/]+/(?:[^/]+=[^/]+/)?(?:\d+|last\w*Build))(?:/(?:console\w*|testReport.*|display/redirect)?)?/?$"
    );
    if let Some(build) = classic.captures(path) {
        return Some(format!("{}/consoleText", &build[1]));
    }
    let blue = regex!(r"^(.*)/blue/organizations/jenkins/([^/]+)/detail/([^/]+)/(\d+)").captures(path)?;
    let mut jobs: Vec<&str> = blue[2].split("%2F").collect();
    if jobs.last() != Some(&&blue[3]) {
        jobs.push(&blue[3]);
    }
    Some(format!("{}/job/{}/{}/consoleText", &blue[1], jobs.join("/job/"), &blue[4]))
}
