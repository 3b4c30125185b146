//! Masks credentials. Everything in a report passes through here; only the log viewer shows raw text.

use regex::Captures;
use std::borrow::Cow;

const MASK: &str = "[masked]";

/// Without credentials, and without characters that steer a terminal or the direction of text.
pub fn safe(text: &str) -> String {
    let steering = regex!(r"\x1b\[[\d;]*m|[\x00-\x08\x0b-\x1f\x7f-\x9f\u{202a}-\u{202e}\u{2066}-\u{2069}]");
    mask(&steering.replace_all(text, ""))
}

fn mask(text: &str) -> String {
    // Each pattern starts with literals that rule most text out at once; one pattern for all would not.
    let mut text = Cow::Borrowed(text);
    let whole = [
        regex!(r"-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(?s:.*?)(-----END [A-Z ]*-----|\z)"),
        regex!(concat!(
            r"\b(gh[pousr]_[A-Za-z0-9]{20,}|github_pat_\w{20,}|glpat-[\w-]{16,}|xox[abeprs]-[\w-]{10,}|",
            r"(AKIA|ASIA)[A-Z0-9]{16}\b|AIza[\w-]{30,}|ya29\.[\w.-]{20,}|sha256~[\w-]{30,}|sk-[\w-]{32,}|npm_\w{30,}|",
            r"hv[sb]\.[\w-]{20,}|eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*|LS0tLS1CRUdJT[\w+/=]{20,}|",
            r"hooks\.slack\.com/services/[\w/]+)"
        )),
    ];
    for pattern in whole {
        if let Cow::Owned(masked) = pattern.replace_all(&text, MASK) {
            text = Cow::Owned(masked);
        }
    }
    for pattern in labelled() {
        if pattern.is_match(&text) {
            text = Cow::Owned(pattern.replace_all(&text, mask_value).into_owned());
        }
    }
    text.into_owned()
}

/// Patterns with a `value` to mask, and perhaps the `label` that it stands under.
fn labelled() -> [&'static regex::Regex; 7] {
    [
        regex!(r"://(?<value>[\w-]{20,})(?::[\w-]*)?@"),
        // Digits before a slash are a port.
        regex!(r#"://(?:\[masked\]|[^\s/:@\["]*):(?<value>[^\s/"]+|\d*[A-Za-z+][\w+/=-]*)@(?:sha256:)?"#),
        regex!(r"\b(?i-u:bearer|authorization\W{1,6}(?:basic|token)) +(?<value>[\w+/=.~-]{8,})"),
        // Base64 comes in fours.
        regex!(r"\b(?i-u:basic) +(?<value>(?:[A-Za-z0-9+/]{4})+[A-Za-z0-9+/]{2}[A-Za-z0-9+/=]{2})(?:[^\w+/=-]|$)"),
        regex!(concat!(
            r"(?<label>(?i-u:passw(?:or)?d|passphrase|token|secret|api[_-]?key|(?:access|account|private|secret|client)[_-]?key|",
            r#"key-data|credentials?|signature|[?&]sig|"auth))\\*["']?"#,
            // A container's variable has its name in one field, and its value in the next.
            r#"(?:(?:,|\s)+\\*"?[Vv]alue\\*"?)? *(?::=|=|:) *"#,
            r#"(?:"(?<quoted>(?:[^"\\\n]|\\.)+)|\\+"(?<escaped>[^"\\\n]+)|'(?<single>[^'\n]+)|(?<value>[^\s"'\\,;&<{\[(][^\s"'\\,;&]*))"#
        )),
        regex!(r#"--(?:[a-z-]*-)?(?:password|token|secret|api-key) +["']?(?<value>[^\s"'-][^\s"']*)"#),
        regex!(
            r#"(?:curl (?:.*? )??(?:-u|--user) +["']?[^\s:]+:|login (?:[^&|;\n]*? )??-p +)["']?(?<value>[^\s"'-][^\s"']*)"#
        ),
    ]
}

fn mask_value(found: &Captures) -> String {
    let whole = found.get_match();
    let Some(value) = ["value", "quoted", "escaped", "single"].into_iter().find_map(|name| found.name(name)) else {
        return whole.as_str().to_owned();
    };
    let (before, after) =
        (&whole.as_str()[..value.start() - whole.start()], &whole.as_str()[value.end() - whole.start()..]);
    let is_word = regex!(r"^([A-Za-z][a-z]*|[A-Z]+)[:.]*$").is_match(value.as_str());
    let is_status = regex!(r"^[1-5]\d\d\W*$").is_match(value.as_str());
    let is_type_name = regex!(r"^[a-z]{0,15}(/[a-z]{1,15}|[A-Z]{1,4}[a-z]{2,15}){0,3}$").is_match(value.as_str());
    let label = found.name("label").map(|label| label.as_str().to_lowercase());
    let is_harmless = match label.as_deref() {
        _ if matches!(value.as_str(), "nil" | "null" | "true" | "false") || value.as_str().starts_with(['$', '*']) => {
            true
        }
        _ if after == "@sha256:" => true,
        // "failed to get token: context canceled" is prose, and "secret=ns/name" names an object.
        Some(label) if label.starts_with("pass") => is_word && before.ends_with(": ") && is_prose(value.as_str()),
        Some("secret") if regex!(r"^[a-z0-9.-]+/[a-z0-9.-]+$").is_match(value.as_str()) => true,
        // The next link in a chain of errors.
        Some(_) if before.ends_with(": ") && value.as_str().ends_with(':') && value.len() < 24 => true,
        Some(_) => (is_word || is_status) && before.ends_with(": ") && value.len() < 16,
        None => (is_word && value.len() < 16 || is_type_name) && before.ends_with(' ') && !before.contains('-'),
    };
    if is_harmless { whole.as_str().to_owned() } else { format!("{before}{MASK}{after}") }
}

fn is_prose(word: &str) -> bool {
    crate::text::sounds_bad(word) || super::words::is_generic(&word.to_lowercase())
}

#[cfg(test)]
mod tests {
    use super::mask;

    #[test]
    fn credentials_are_masked() {
        let secret = "Zx9q8Lm4Tr7Vb2Nc5Kd1Hs6Pw3Yf0GjAa";
        for text in [
            format!("clone with ghp_{secret} failed"),
            format!("https://ci:{secret}@example.com/repo"),
            format!("https://{secret}@example.com/repo"),
            format!("https://{secret}:x-oauth-basic@example.com/repo"),
            format!("postgres://app:a/{secret}@db/shop"),
            format!("postgres://app:a@{secret}@db/shop"),
            format!(r#"password="a\"{secret}""#),
            format!(r#"{{"name":"DB_PASSWORD","value":"{secret}"}}"#),
            format!("EnvVar{{Name:API_TOKEN,Value:{secret},ValueFrom:nil,}}"),
            format!("- name: CLIENT_SECRET\n  value: {secret}"),
            format!(r#"Header{{"Authorization":[]string{{"Basic {secret}xyz"}}}}"#),
            format!("map[Authorization:[Basic {secret}]]"),
            format!("-H 'Authorization: Bearer {secret}'"),
            format!("AWS_SECRET_ACCESS_KEY={secret}"),
            format!(r#"{{\"auths\":{{\"r\":{{\"auth\":\"{secret}\"}}}}}}"#),
            format!("password: {secret}"),
            format!("Config{{BearerToken:\"{secret}\"}}"),
            format!("oc login --token {secret}"),
            format!("oc login -u admin -p {secret} && mkdir -p out"),
            format!("oc login --token {secret} && mkdir -p out"),
            format!("curl -u ci:{secret} example.com && docker run -u 1:1 image"),
            format!("GET /blob?se=1&sig={secret}&sp=r"),
            format!("-----BEGIN RSA PRIVATE KEY-----\n{secret}"),
            format!("eyJhbGciOiJSUzI1NiJ9.{secret}.c2ln"),
        ] {
            let masked = mask(&text);
            assert!(!masked.contains(secret) && masked.contains("[masked]"), "{masked}");
            assert_eq!(mask(&masked), masked);
        }
        assert_eq!(mask("password: swordfish"), "password: [masked]");
        assert_eq!(mask("Bearer qwertyuiopasdfghjklzxcvbnm"), "Bearer [masked]");
        assert_eq!(mask("<string>: Basic dXNlcjpwYXNz"), "<string>: Basic [masked]");
        assert_eq!(mask("Authorization: Basic dXNlcjpwYXNz"), "Authorization: Basic [masked]");
    }

    #[test]
    fn prose_about_credentials_is_kept() {
        for text in [
            "failed to fetch token: context deadline exceeded",
            r#"secret "webhook-cert" not found"#,
            r#"secret="kube-system/webhook-cert""#,
            "Basic authentication is off",
            "StatefulSet Basic StatefulSet functionality",
            "Bearer TokenReview should succeed",
            "failed to get token: x509: certificate signed by unknown authority",
            r#"{"url":"http://svc:8080","user":"bob@example.com"}"#,
            "docker://nginx:1.25@sha256:0f",
            "Basic CSIDriverSet and basic read/writing",
            "failed to get token: 403 Forbidden",
            "docker://registry:5000/shop@sha256:0f",
            "EnvVar{Name:API_TOKEN,Value:,ValueFrom:nil,}",
            "AutomountServiceAccountToken:nil,",
            "reading the password: failed to open it",
        ] {
            assert_eq!(mask(text), text);
        }
    }
}
