use baton_history::Index;

use crate::home::{Home, ids, request};

#[test]
fn endings_are_tried_and_then_spellings_and_then_fewer_words() {
    let home = Home::new();
    home.session("a", 1).prompt("why does the ledger drift").reply("It stops at the reconciliation.");
    home.session("b", 2).prompt("the ledger is fine");
    home.update();
    let relaxed = |query| {
        let (instead, results) = Index::new(&home.env).search_relaxed(&home.catalog(), &request(query))?;
        Some(format!("{} -{}: {}", instead.query, instead.may_lack, ids(&results).join(" ")))
    };
    assert_eq!(relaxed("ledger drifted").unwrap(), "ledger drift -0: a");
    assert_eq!(relaxed("stopped").unwrap(), "stop -0: a");
    assert_eq!(relaxed("legder drifting").unwrap(), "ledger drift -0: a");
    assert_eq!(relaxed("teconcilation").unwrap(), "reconciliation -0: a");
    assert_eq!(relaxed("ledger drift zebra").unwrap(), "ledger drift zebra -1: a");
    assert_eq!(relaxed("legder not:drift").unwrap(), "ledger -0: b");
    assert_eq!((relaxed("ledger zebra yak"), relaxed("\"ledger drifted\"")), (None, None));
}

#[test]
fn a_name_is_found_where_nothing_marks_its_start() {
    let home = Home::new();
    home.session("a", 1).prompt("createAWSS3ClientFactoryBuilder needs an AWSIAMRole and the openaiapikey");
    home.session("b", 2).prompt("descartes got E0425 at abc123ed");
    home.update();
    let relaxed = |query| {
        let (instead, results) = Index::new(&home.env).search_relaxed(&home.catalog(), &request(query))?;
        Some(format!("{}: {}", instead.query, ids(&results).join(" ")))
    };
    assert_eq!(relaxed("S3Client").unwrap(), "awss3client OR createawss3client: a");
    assert!(relaxed("S3ClientFactoryBuilder").unwrap().starts_with("awss3clientfactorybuilder "));
    assert_eq!(relaxed("IAMRole apikey").unwrap(), "awsiamrole openaiapikey: a");
    for query in ["S3ClientFactoryMaker", "cart", "E0426", "abc123es"] {
        assert_eq!(relaxed(query), None, "{query}");
    }
}
