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
