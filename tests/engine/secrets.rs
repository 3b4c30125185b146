//! Credentials are masked, and the errors that speak of them are not.

use crate::support::{Whole, analyse, folder, report};
use futures::executor::block_on;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use prowlight::model::Masked;

/// A credential stands at each `§`.
const SPELLINGS: &[&str] = &[
    "clone with ghp_§ failed",
    "https://ci:§@example.com/repo",
    "https://§@example.com/repo",
    "https://§:x-oauth-basic@example.com/repo",
    "postgres://app:a/§@db/shop",
    "postgres://app:a@§@db/shop",
    r#"password="a\"§""#,
    r#"{"name":"DB_PASSWORD","value":"§"}"#,
    "EnvVar{Name:API_TOKEN,Value:§,ValueFrom:nil,}",
    "- name: CLIENT_SECRET\n  value: §",
    r#"Header{"Authorization":[]string{"Basic §xyz"}}"#,
    "map[Authorization:[Basic §]]",
    "-H 'Authorization: Bearer §'",
    "AWS_SECRET_ACCESS_KEY=§",
    r#"{\"auths\":{\"r\":{\"auth\":\"§\"}}}"#,
    "password: §",
    "Config{BearerToken:\"§\"}",
    "oc login --token §",
    "oc login -u admin -p § && mkdir -p out",
    "oc login --token § && mkdir -p out",
    "curl -u ci:§ example.com && docker run -u 1:1 image",
    "GET /blob?se=1&sig=§&sp=r",
    "-----BEGIN RSA PRIVATE KEY-----\n§",
    "eyJhbGciOiJSUzI1NiJ9.§.c2ln",
    "DB_PASS=§",
    "MYSQL_PWD=§",
    "Server=db;Uid=sa;Pwd=§;",
    "SECRET_KEY_BASE=§",
    "ENCRYPTION_KEY=§",
    "AZURE_STORAGE_KEY=§",
    "GITHUB_PAT=§",
    "mysql -u root -p§ shop",
    "sshpass -p § ssh h",
    "redis-cli -a § ping",
    "Cookie: session=§",
    "Set-Cookie: _oauth_proxy=§",
    "X-Api-Key: §",
    "Authorization: §",
    "Authorization: ApiKey §",
    r#"Password: (string) (len=24) "§","#,
    r#""password": <string>"§""#,
    "Password: <string>: §",
    r#""password": []uint8("§")"#,
    r#"Password: string("§"),"#,
    r#"Password: &"§""#,
    r#""X-Api-Key":[]string{"§"}"#,
    "map[X-Auth-Token:[§]]",
    "map[password:[§] user:[bob]]",
    "map[password:§]",
    "<password>§</password>",
    "'password' => '§'",
    "password is §",
    "password §",
    "password:\t§",
    "DB_PASSWORD:   §",
    "password=ab&§",
    "password=ab,§",
    "password=ab;§",
    "password=$§",
    r#"password="$§""#,
    "password=*§",
    "password=(§",
    "password: |\n          §",
    ".dockerconfigjson: eyJhdXRocyI6eyJxdWF5LmlvIjp7ImF1dGgiOi§",
    "tls.key: §",
    r#"login with "password": § as before"#,
    r#"it has "api-key" : "§" as before"#,
    "--certificate-key §",
    "--docker-password=§",
    "--from-literal=password=§",
    "--creds bob:§",
    "skopeo copy --dest-creds=bob:§ a b",
    "--secret-key §",
    "--access-key §",
    r#"["login", "--password", "§"]"#,
    r#"[]string{"--token", "§"}"#,
    "args: [--token §]",
    "root:§@tcp(db:3306)/shop",
    "https://h/cb?access_token=§",
    "https://h/x?key=§",
    "password%3D§",
    "sk_live_§",
    "hf_§abcdefghij",
    "dckr_pat_§",
    "client-key-data: §",
    "aws_secret_access_key = §",
    "aws configure set aws_secret_access_key §",
    r#""secretAccessKey": "§""#,
    r#""tokenValue":"§""#,
    "PASSWORD_1=§",
    "tokens=[§]",
    "redis://:§@h:6379",
    "PGPASSWORD=§ psql",
    r#"Data:map[string][]uint8{"token":[]uint8("§")}"#,
    "{'password': b'§'}",
    "_authToken=§",
    "helm install --set db.password=§,db.user=a",
    "DefaultEndpointsProtocol=https;AccountKey=§==;EndpointSuffix=x",
];

const ORDINARY: &[&str] = &[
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
    r#"MountVolume.SetUp failed for volume "signing-key" : secret "signing-key" not found"#,
    r#"err="MountVolume.SetUp failed for volume \"api-token\" : secret \"api\" not found""#,
    r#"MountVolume.SetUp failed for volume "bound-sa-token" : failed to fetch it"#,
    "cannot read 'db-password': permission denied",
    r#"secret "webhook-cert" not found"#,
    r#"failed to get secret: secrets "tls" not found"#,
    "MountVolume.SetUp failed for secret: webhook-server-cert not found",
    "waiting for Secret: kubeadmin-password",
    r#"syntax error: unexpected token: "}""#,
    "unexpected token: IDENT_NAME at 1:4",
    "want token=EOF, got token=IDENT",
    "invalid signature: crypto/rsa: verification error",
    "failed to get token: oauth2/google: invalid",
    "failed to refresh token: rpc error: code = Unavailable",
    "failed to get credentials: kube-system/cloud-creds is missing",
    "method signature: func(int) error does not match",
    "error getting credentials: no_such_host",
    "PEM must start with -----BEGIN PRIVATE KEY----- but the file is empty; dial tcp: connection refused",
    "image quay.io/x@sha256:0f not found",
    "pull oci://ghcr.io:443/charts/app@v1 failed",
    r#"Get "http://localhost:8080?email=bob@example.com": EOF"#,
    "basic validation failed",
    "basic auth1234 failed",
    r#"{"secret":"webhook-cert","namespace":"x"}"#,
    "Secret:&SecretVolumeSource{SecretName:certs,}",
    "automountServiceAccountToken: False",
    "expected password: 8 characters",
    "wrong number of tokens token: 3",
    "pod sk-controller-manager-7d9c6b5f48-x2vqp-abc crashed",
    r#"failed to create token: serviceaccounts "default" not found"#,
    "failed to read secret: Unauthorized",
    "failed to get secret: etcdserver: request timed out",
    "bad credentials: NoCredentialProviders: no valid providers in chain",
    "failed to fetch token: i/o timeout",
    "failed to verify signature: tlog entry not found",
    "--- PASS: TestPassword (0.00s)",
    "TestLogin/token=expired",
    "PWD=/home/prow/go",
    "password=$DB_PASSWORD user=${USER}",
    "password= user=bob",
    "the --token flag is required",
    r#"key="node.kubernetes.io/not-ready""#,
    "Secret default-token-x7k2p is missing",
    "ServiceAccountToken:&ServiceAccountTokenProjection{Audience:,Path:token,}",
    "Password: (*string)(nil),",
    "Authorization failed for user bob",
    "uid=0f8fad5b-d9cb-469f-a165-70867728950e",
    "npm_config_registry_override is unset",
    "pullSecret: registry-creds",
];

#[test]
fn a_credential_is_masked_however_it_is_spelled() {
    let secret = "Zx9q8Lm4Tr7Vb2Nc5Kd1Hs6P";
    let masked: Vec<Masked> = SPELLINGS.iter().map(|text| Masked::new(text.replace('§', secret))).collect();
    let leaks: Vec<&Masked> = masked.iter().filter(|text| text.contains(secret)).collect();
    assert!(leaks.is_empty(), "{leaks:#?}");
    for text in masked {
        assert_eq!(Masked::new(&text), text);
    }
}

#[test]
fn only_the_credential_is_masked() {
    for (text, masked) in [
        ("password: swordfish", "password: [masked]"),
        ("password: correct horse", "password: [masked] horse"),
        (r#"password="correct horse" user=bob"#, r#"password="[masked]" user=bob"#),
        ("Bearer qwertyuiopasdfghjklzxcvbnm", "Bearer [masked]"),
        ("<string>: Basic dXNlcjpwYXNz", "<string>: Basic [masked]"),
        ("token=Zx9q8Lm4 and /a?token=abc", "token=[masked] and /a?token=[masked]"),
        ("GET /blob?sig=abc&sp=r", "GET /blob?sig=[masked]&sp=r"),
        ("{Name:API_TOKEN,Value:abc,ValueFrom:nil,}", "{Name:API_TOKEN,Value:[masked],ValueFrom:nil,}"),
        ("map[password:[104 117 110 116] user:[98 111 98]]", "map[password:[[masked]] user:[98 111 98]]"),
        ("kubeadm join --token abcdef.0123456789abcdef --v=2", "kubeadm join --token [masked] --v=2"),
        ("token=0f8fad5b-d9cb-469f-a165-70867728950e", "token=[masked]"),
        ("id AKIAABCDEFGHIJKLMNOP is unknown", "id [masked] is unknown"),
    ] {
        assert_eq!(Masked::new(text), masked);
    }
}

#[test]
fn ordinary_errors_are_kept() {
    let changed: Vec<_> = ORDINARY.iter().map(|text| (text, Masked::new(text))).filter(|(a, b)| b != *a).collect();
    assert!(changed.is_empty(), "{changed:#?}");
}

fn compare(red: &str, green: &str) -> Whole {
    let session = analyse(vec![("red.log", red.into())]).unwrap();
    block_on(session.set_baseline(vec![folder(vec![("green.log", green.into())])]));
    block_on(session.compare());
    Whole::of(&session)
}

fn key_lines() -> impl Strategy<Value = Vec<String>> {
    let line =
        || prop::collection::vec(prop::sample::select(BASE64), 64).prop_map(|bytes| String::from_utf8(bytes).unwrap());
    prop::collection::vec(line(), 50).prop_map(|mut lines| {
        lines[49].replace_range(30.., "==");
        lines
    })
}

const BASE64: &[u8] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

fn pem(lines: &[String], prefix: &str) -> String {
    format!(
        "{prefix}-----BEGIN PRIVATE KEY-----\n{prefix}{}\n{prefix}-----END PRIVATE KEY-----\n",
        lines.join(&format!("\n{prefix}"))
    )
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 32, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn no_line_of_a_key_is_among_the_likeliest(lines in key_lines(), prefix in "|ssh: |   ", later in 0..45usize) {
        let log = format!("{}{}make: *** [deploy] Error 1\n", pem(&lines, &prefix), "uploading\n".repeat(later));
        let said = format!("{:?}", report(log));
        prop_assert_eq!(lines.iter().find(|line| said.contains(&line[..16])), None);
    }

    #[test]
    fn no_line_of_a_key_is_new_in_a_comparison(lines in key_lines()) {
        let red = format!("starting\n{}error: no route\n", pem(&lines, ""));
        let said = format!("{:?}", compare(&red, "starting\n"));
        prop_assert!(said.contains("no route"));
        prop_assert_eq!(lines.iter().find(|line| said.contains(&line[..16])), None);
    }

    #[test]
    fn no_cut_parts_a_credential_from_its_label(shift in 0..60usize) {
        let lines = "    a_test.go:9: password=Zx9q8Lm4Tr7Vb2Nc ghp_Qw3Er5Ty7Ui9Op1As2Df4Gh6\n".repeat(3000);
        let pad = "x".repeat(shift);
        let log = format!("--- FAIL: TestA (0.00s)\n    {pad}\n{lines}    a_test.go:9: {pad}\nFAIL\n");
        let said = format!("{:?}", report(log));
        prop_assert!(!said.contains("b2Nc") && !said.contains("Qw3E") && !said.contains("4Gh6"));
    }

    #[test]
    fn masking_takes_any_text(text in r#"(password|token|--key|Cookie|-----BEGIN PRIVATE KEY-----|[ =:"'\\\[<>\né…]|aB3){0,20}"#) {
        let masked = Masked::new(&text);
        prop_assert!(masked == text.as_str() || masked.contains("[masked]"));
    }
}
