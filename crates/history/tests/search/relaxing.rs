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
    assert_eq!(relaxed("drifted OR fiine").unwrap(), "drift OR fine -0: a b");
    assert_eq!(relaxed("legder not:drift").unwrap(), "ledger -0: b");
    assert_eq!((relaxed("ledger zebra yak"), relaxed("\"ledger drifted\"")), (None, None));
}

#[test]
fn a_name_is_found_where_nothing_marks_its_start() {
    let home = Home::new();
    home.session("a", 1).prompt("createAWSS3ClientFactoryBuilder needs an AWSIAMRole and the openaiapikey");
    home.session("b", 2).prompt("descartes got E0425 at abc123ed in calculateShippingDiscount");
    home.update();
    let relaxed = |query| {
        let (instead, results) = Index::new(&home.env).search_relaxed(&home.catalog(), &request(query))?;
        Some(format!("{}: {}", instead.query, ids(&results).join(" ")))
    };
    assert_eq!(relaxed("S3Client").unwrap(), "awss3client: a");
    assert_eq!(relaxed("S3ClientFactoryBuilder").unwrap(), "awss3clientfactorybuilder: a");
    assert_eq!(relaxed("createAWSS3Clients").unwrap(), "createawss3client: a");
    assert_eq!(relaxed("calculateShippingDiscuont").unwrap(), "calculateshippin: b");
    assert_eq!(relaxed("IAMRole apikey").unwrap(), "awsiamrole openaiapikey: a");
    for query in ["S3ClientFactoryMaker", "cart", "E0426", "abc123es"] {
        assert_eq!(relaxed(query), None, "{query}");
    }
}

#[test]
fn a_word_whose_hits_were_all_left_out_is_not_taken_for_a_typo() {
    let home = Home::new();
    home.session("a", 1).prompt("the basket has a deadlock");
    (0..12).for_each(|number| _ = home.session(&format!("b{number}"), 2).prompt("the gasket leaks"));
    home.update();
    let relaxed = |query| Index::new(&home.env).search_relaxed(&home.catalog(), &request(query));
    assert!(relaxed("basket not:deadlock").is_none());
    assert_eq!(relaxed("basket leaks").unwrap().0.query, "basket OR gasket leak");
}
