//! Credentials that need no label: tokens with a known prefix, and those in an address or a command's options.

use super::value::{is_placeholder, looks_random};
use crate::pattern::rule;
use std::ops::Range;

/// At least this many follow a token's prefix.
pub const TOKEN_BYTES: usize = 16;

/// How each issuer's tokens start. Checked against the rules of Gitleaks, but for Docker's and Google's OAuth tokens.
const PREFIXES: &[(&str, &str)] = &[
    ("1Password", "ops_eyJ"),
    ("age", "AGE-SECRET-KEY-1"),
    ("Alibaba Cloud", "LTAI"),
    ("Anthropic and OpenAI", "sk-"),
    ("Artifactory", "AKCp|cmVmd"),
    ("AWS", "AKIA|ASIA|ABIA|ACCA|ABSK"),
    ("Databricks", "dapi"),
    ("DigitalOcean", "do[opr]_v1_"),
    ("Docker", "dckr_[po]at_"),
    ("Doppler", r"dp\.pt\."),
    ("Dynatrace", r"dt0c01\."),
    ("Fly.io", "fo1_|fm1[ar]_|fm2_"),
    ("GitHub", "gh[pousr]_|github_pat_"),
    ("GitLab", "gl(?:pat|cbt|dt|ffct|ft|imt|agent|oas|ptt|rt|soat)-|GR1348941"),
    ("Google", r"AIza|ya29\.|GOCSPX-"),
    ("Grafana", "glc_|glsa_|eyJrIjoi"),
    ("Heroku", "HRKU-"),
    ("Hugging Face", "hf_|api_org_"),
    ("Linear", "lin_api_"),
    ("npm", "npm_"),
    ("OpenShift", "sha256~"),
    ("PlanetScale", "pscale_(?:tkn|oauth|pw)_"),
    ("Postman", "PMAK-"),
    ("Pulumi", "pul-"),
    ("PyPI", "pypi-AgE"),
    ("RubyGems", "rubygems_"),
    ("SendGrid", r"SG\."),
    ("Sentry", "sntry[su]_"),
    ("Shopify", "shp(?:at|ca|pa|ss)_"),
    ("Slack", r"xox[abeoprs]-|xapp-|hooks\.slack\.com/(?:services|workflows|triggers)/"),
    ("Sourcegraph", "sgp_"),
    ("Stripe", "[sr]k_(?:test|live|prod)_"),
    ("Vault", r"hv[sb]\."),
    // In Base64: `-----BEGIN`, `{"auths"`, and a JWT.
    ("Kubernetes' secrets", "LS0tLS1CRUdJT|eyJhdXRocyI|ZXlKaGJHY2lPaU"),
];

rules! {
    /// The first group that matches is the credential, whatever it looks like.
    static PLACES = [
        rule("a signed token", "JWT", r"\b(eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*)", "eyJhbGciOiJub25lIn0.eyJzdWIiOiJhIn0."),
        rule("a token for a user", "git", r"://([\w-]{20,}(?::[\w-]*)?)@", "https://0a1b2c3d4e5f6a7b8c9d@example.com"),
        // Digits before a slash are a port.
        rule(
            "a password in a URL",
            "most clients",
            r#"://[^\s/:@"]*:([^\s/"?]+|\d*[A-Za-z+][\w+/=?-]*)@"#,
            "redis://:hunter2@cache:6379",
        ),
        rule("a data source name", "Go's MySQL driver", r"\w:([^\s:]+)@(?:tcp|unix)\(", "root:hunter2@tcp(db:3306)/shop"),
        rule(
            "a user and password",
            "curl",
            r#"\bcurl (?:.*? )??(?:-u ?|--user[ =])["']?[^\s:]+:([^\s"']+)"#,
            "curl -s -u ci:hunter2 example.com",
        ),
        rule(
            "a short option",
            "docker login, oc login, sshpass",
            r#"\b(?:login|sshpass) (?:[^&|;\n]*? )??-p +["']?([^\s"'-][^\s"']*)"#,
            "sshpass -p hunter2 ssh node",
        ),
        rule(
            "a joined option",
            "MySQL's clients",
            r#"\b(?:mysql|mariadb)\w* (?:[^&|;\n]*? )??-p["']?([^\s"']+)"#,
            "mysql -u root -phunter2 shop",
        ),
        rule("an option", "redis-cli", r#"\bredis-cli (?:[^&|;\n]*? )??-a +["']?([^\s"']+)"#, "redis-cli -a hunter2 ping"),
    ];
}

pub fn tokens(text: &str) -> Vec<Range<usize>> {
    let prefixed = regex!(&{
        let prefixes: Vec<&str> = PREFIXES.iter().map(|(_, prefix)| *prefix).collect();
        format!(r"\b(?:{})[\w+/-]{{{TOKEN_BYTES}}}(?:\.?[\w+/-])*=*", prefixes.join("|"))
    });
    let is_token = |token: &regex::Match| looks_random(token.as_str()) || is_access_key(token.as_str());
    prefixed.find_iter(text).filter(is_token).map(|token| token.range()).collect()
}

pub fn in_places(text: &str) -> Vec<Range<usize>> {
    // Each place has one of these, and they are far quicker to look for.
    if !regex!(r"@|eyJ| -[upa]| --user|earer |asic ").is_match(text) {
        return Vec::new();
    }
    let schemes = regex!(r"\b(?:[Bb]earer|[Bb]asic) +([\w+/.~-]{8,}=*)").captures_iter(text);
    let presented = schemes.filter_map(|found| found.get(1)).filter(|value| looks_random(value.as_str()));

    let places = PLACES.any().captures_iter(text).filter_map(|found| found.iter().skip(1).flatten().next());
    let is_image_tag = |value: &regex::Match| text[value.end()..].starts_with("@sha256:");
    let placed = places.filter(|value| !is_placeholder(value.as_str()) && !is_image_tag(value));
    presented.chain(placed).map(|found| found.range()).collect()
}

/// Those of AWS may be all capitals, which reads as a word.
fn is_access_key(token: &str) -> bool {
    token.len() == 20 && !token.contains(|c: char| c.is_lowercase() || c == '_')
}
