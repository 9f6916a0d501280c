//! Tokens are put together at run time, so that no secret scanner trips over this file.

use super::*;

const TAIL: &str = "a1B2c3D4e5F6g7H8i9J0";

fn key_line(edge: &str) -> String {
    format!("-----{edge} RSA {} KEY-----", "PRIVATE")
}

#[test]
fn tokens_are_known_by_their_shape() {
    let tokens = [
        format!("sk-{TAIL}"),
        format!("sk-proj-{TAIL}_{TAIL}"),
        format!("sk-ant-api03-{TAIL}-{TAIL}"),
        format!("ghp_{}", "x".repeat(36)),
        format!("github_pat_{TAIL}_{TAIL}"),
        format!("AKIA{}", "QWERTYUIOPASDFGH"),
        format!("xoxb-{}-{TAIL}", 1234567890),
        format!("eyJ{TAIL}.eyJ{TAIL}.{TAIL}"),
        format!("AIza{TAIL}{TAIL}"),
        format!("{TAIL}/{TAIL}"),
    ];
    for token in tokens {
        for around in ["why is @ refused?", "@", "caf\u{e9}=@.", "(@, @)"] {
            let clean = scrub(&around.replace('@', &token)).unwrap();
            assert_eq!(clean, around.replace('@', PLACEHOLDER), "{token}");
        }
    }
    assert_eq!(scrub(&format!("line\\nsk-{TAIL}")).as_deref(), Some("line\\n[secret]"));
}

#[test]
fn values_are_known_by_what_precedes_them() {
    let cases = [
        ("DB_PASSWORD=~ make run", "p4ss(word)"),
        ("export SMTP_PASS=~", "swordfish"),
        ("password=~ fails", "swordfish"),
        ("password = ~", "hunter2"),
        ("password: ~", "swordfish"),
        ("password: ~ is refused", "swordfish"),
        ("my password is ~ and it fails", "hunter2"),
        ("api_key: str = \"~\"", "two words"),
        ("{\"clientSecret\": \"~\", \"id\": 7}", "a\\\"b"),
        ("{\\\"token\\\":\\\"~\\\"}", "abc"),
        ("env['API_TOKEN'] = '~'", "caf\u{e9}"),
        (":secret => '~'", "abc"),
        ("secret = \"\"\"~\"\"\"", "one\ntwo"),
        ("login --password ~ --verbose", "swordfish"),
        ("GET /a?access_token=~&page=2", "abc"),
        ("SECRET_KEY_BASE=~", "0123456789abcdef"),
        ("-H 'Authorization: Bearer ~'", "abc"),
        ("Authorization: Basic ~", "dXNlcjpwYXNz"),
        ("send bearer ~ along", "abc123def"),
        ("curl -u admin:~ localhost", "swordfish"),
        ("postgres://app:~@db:5432/main", "p@ss"),
        ("redis://:~@cache/0 is down", "a/b"),
        ("https://~@example.com/a.git", "0123456789abcdef0123"),
    ];
    for (around, secret) in cases {
        let clean = around.replace('~', PLACEHOLDER);
        assert_eq!(scrub(&around.replace('~', secret)).as_ref(), Some(&clean));
        assert_eq!(scrub(&clean).as_ref(), Some(&clean));
    }
}

#[test]
fn ordinary_code_and_prose_survive() {
    for text in [
        "where is the password reset token checked",
        "the password is checked twice",
        "token = lexer.next()",
        "connect(password=self.password, token=None)",
        "fn check(token: &Token, secret: Option<String>)",
        "if token == expected { Token::Eof }",
        "token: fix the lexer's lookahead",
        "auth: support bearer authentication",
        "max_tokens=4096 key=name",
        "GITHUB_TOKEN=${{ secrets.GITHUB_TOKEN }} PASSWORD=$PASSWORD",
        "Revert 85b19d7c0ffee85b19d7c0ffee85b19d7c0ffee1",
        "task-scheduler-with-priorities sk-learn-compatible-estimator",
        "src/main/java/com/example/OAuth2AccessTokenResponseHttpMessageConverter.java",
        "http://localhost:3000/@vite/client and ssh://git@example.com:22/a",
        "docker run -u 1000:1000",
        "",
    ] {
        assert_eq!(scrub(text).as_deref(), Some(text));
    }
}

#[test]
fn a_private_key_goes_whole_or_the_text_is_dropped() {
    let (begin, end) = (key_line("BEGIN"), key_line("END"));
    assert_eq!(scrub(&format!("a\n{begin}\r\nMIIE\r\n{end}\nb")).as_deref(), Some("a\n[secret]\nb"));
    assert_eq!(scrub(&format!("{begin}\nMIIE")), None);
    assert_eq!(scrub(&format!("MIIE\n{end}")), None);
}

#[test]
fn any_mixture_of_fragments_is_safe() {
    let fragments: Vec<&str> =
        "token|PASSWORD|Authorization|Bearer|-u|sk-|://|=|:| |\"|'|\\|@|&|\u{e9}|a1|\n".split('|').collect();
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..5_000 {
        let text: String = (0..12).filter_map(|_| random.choice(&fragments).copied()).collect();
        let clean = scrub(&format!("{text} ghp_{TAIL}")).unwrap();
        assert!(!clean.contains(TAIL), "{text:?}");
    }
}

#[test]
fn secret_files_are_known_by_name() {
    let secret = ".env a/.env.local prod.env api-dist.KEY .ssh/id_ed25519 .aws/credentials secrets.prod.yml .npmrc";
    for name in secret.split(' ') {
        assert!(is_secret_file(name), "{name}");
    }
    for name in ".env.example credentials.py secrets.rs env.go id_rsa.pub keys.c docs/secrets.md bin/env".split(' ') {
        assert!(!is_secret_file(name), "{name}");
    }
}
