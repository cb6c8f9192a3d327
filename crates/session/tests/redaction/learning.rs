//! Secrets that are removed because another text gave them away.

use baton_session::Redactor;

use crate::{random, redacted};

#[test]
fn a_distinctive_secret_goes_wherever_it_is_repeated() {
    for secret in [&random(12), &random(40), "Summer2024!", "p4ssw0rd"] {
        let mut redactor = Redactor::default();
        let mut first = format!("try {secret} as in PASSWORD={secret} TOKEN={secret}x1y2");
        let mut later = format!("密码是{secret}。 ({secret}~)");
        redactor.text(&mut first);
        redactor.text(&mut later);
        assert_eq!(first, "try [REDACTED:secret] as in PASSWORD=[REDACTED:secret] TOKEN=[REDACTED:secret]");
        assert_eq!(later, "密码是[REDACTED:secret]。 ([REDACTED:secret]~)");
        assert_eq!(redactor.secrets(), 2);
    }
}

#[test]
fn a_secret_that_could_be_a_word_goes_only_where_it_is_given_away() {
    for secret in ["swordfish", "hunter2", "83921744"] {
        assert_eq!(
            redacted(&format!("PASSWORD={secret} run {secret}")),
            format!("PASSWORD=[REDACTED:secret] run {secret}")
        );
    }
}

#[test]
fn what_was_learnt_is_removed_and_only_then_counted() {
    for secret in ["zqxkvbmwrtlp", "marble-walrus-orchard-tundra", &random(20)] {
        let mut redactor = Redactor::default();
        redactor.learn(None, &format!("DB_PASSWORD={secret}\n"));
        assert_eq!(redactor.secrets(), 0);
        let mut earlier = format!("I made {secret} for you.");
        redactor.text(&mut earlier);
        assert_eq!((earlier.as_str(), redactor.secrets()), ("I made [REDACTED:secret] for you.", 1));
    }
}

#[test]
fn a_secret_is_learnt_from_a_name_that_goes_on_after_its_keyword() {
    for template in
        ["user_passcode = \"{}\"", "CREDS={}", "dbpass: {}", "\"token\": {\n  \"value\": \"{}\"\n}"]
    {
        let mut redactor = Redactor::default();
        redactor.learn(None, &format!("3 passed\n{}\n", template.replace("{}", &random(20))));
        assert_eq!(redactor.known(), 1, "{template}");
    }
}

#[test]
fn a_password_with_a_backslash_or_a_quote_goes_whole() {
    for secret in [
        r"Zx9\nb4Kq7Lw",
        r"Zx9\qb4Kq7Lw",
        r"Zx9b4Kq7\tLw55",
        r"Zx9b4).\Kq7Lw",
        "Tq7v\"Lm2xRp9z",
        "Tq7v`Lm2\\xRp9z",
    ] {
        for line in [
            "DB_PASSWORD={}",
            "export DB_PASSWORD='{}' && run",
            "  3\tpassword: {}",
            "run --password={} now",
            "run -m 'a b' \"c\" --password={} now",
        ] {
            let text = format!("{line}\nI tried {{}} and it failed.");
            assert_eq!(redacted(&text.replace("{}", secret)), text.replace("{}", "[REDACTED:secret]"));
        }
    }
}

#[test]
fn an_escaped_line_break_or_a_closing_quote_still_ends_a_password() {
    for text in
        [r"DB_PASSWORD={}\nDEBUG=true\n", r#"{"out":"DB_PASSWORD={}\nDone"}"#, r#"run "PASSWORD={}"x"#]
    {
        assert_eq!(redacted(&text.replace("{}", &random(12))), text.replace("{}", "[REDACTED:secret]"));
    }
    for text in [r"SECRET=C:\keys\db1\main", r"DB_PASSWORD=..\keys\db1\main", r"PASSWORD=%APPDATA%\db1"] {
        assert_eq!(redacted(text), text);
    }
}

#[test]
fn a_password_from_a_url_also_goes_where_it_stands_decoded() {
    assert_eq!(
        redacted("postgres://app:Mn4%40rT8yUi2@db/app, so type Mn4@rT8yUi2"),
        "postgres://app:[REDACTED:password]@db/app, so type [REDACTED:password]"
    );
}
