use super::*;

fn key(name: &str) -> SecretKey {
    SecretKey::from_bytes(&Sha256::digest(name).into())
}

fn host(name: &str) -> [u8; 32] {
    *key(name).public().as_bytes()
}

fn member(name: &str, role: Role) -> RosterMember {
    RosterMember { host: host(name), name: name.to_owned(), role, addresses: Vec::new() }
}

fn names(roster: &Roster) -> String {
    let mut names: Vec<String> = roster.members().into_iter().map(|member| member.name).collect();
    names.sort();
    names.join(" ")
}

/// `a` founded it and made `b` an admin, who admitted `c`.
fn team() -> Roster {
    let mut roster = Roster::found(&key("a"), "kiln".into(), member("a", Role::Admin), [0; 16]).unwrap();
    roster.admit(&key("a"), member("b", Role::Admin), [0; 16]).unwrap();
    roster.admit(&key("b"), member("c", Role::Member), [0; 16]).unwrap();
    roster
}

#[test]
fn what_two_admins_do_at_once_is_merged_in_either_order() {
    let (mut one, mut other) = (team(), team());
    one.remove(&key("a"), &host("c")).unwrap();
    other.admit(&key("b"), member("d", Role::Member), [0; 16]).unwrap();
    for merged in [one.merged(&other.encode()).unwrap(), other.merged(&one.encode()).unwrap()] {
        assert_eq!((names(&merged).as_str(), merged.version()), ("a b d", 5));
    }
}

#[test]
fn an_old_copy_takes_nothing_back_and_only_a_new_admission_does() {
    let mut roster = team();
    roster.remove(&key("a"), &host("c")).unwrap();
    assert_eq!(roster.merged(&team().encode()).unwrap(), roster);
    roster.admit(&key("b"), member("c", Role::Member), [0; 16]).unwrap();
    assert_eq!(names(&roster), "a b");
    roster.admit(&key("b"), member("c", Role::Member), [1; 16]).unwrap();
    assert_eq!(names(&roster), "a b c");
}

#[test]
fn a_removed_admin_keeps_whom_it_admitted_and_can_admit_no_more() {
    let (mut roster, mut stale) = (team(), team());
    roster.remove(&key("a"), &host("b")).unwrap();
    stale.admit(&key("b"), member("d", Role::Admin), [0; 16]).unwrap();
    stale.admit(&key("d"), member("b", Role::Admin), [0; 16]).unwrap();
    assert_eq!(names(&roster.merged(&stale.encode()).unwrap()), "a c");
}

#[test]
fn a_member_can_only_leave() {
    let mut roster = team();
    assert_eq!(roster.admit(&key("c"), member("d", Role::Member), [0; 16]), Err(Error::NotAdmin));
    assert_eq!(roster.remove(&key("c"), &host("a")), Err(Error::NotAdmin));
    let (a, c) = (roster.entries[0].0, roster.entries[2].0);
    let admission = |by| Act::Admit { by, member: member("d", Role::Member), nonce: [0; 16] };
    for act in [admission(a), admission(c), Act::Remove { by: c, seat: a, keeps: Vec::new() }] {
        let bytes = postcard::to_stdvec(&act).unwrap();
        let signature = key("c").sign(&[DOMAIN, &bytes].concat()).to_bytes().to_vec();
        let forged = encode(&[(a, act, Signed { act: bytes, signature })]);
        assert_eq!(roster.merged(&forged), Err(Error::Forged));
    }
    roster.remove(&key("c"), &host("c")).unwrap();
    assert_eq!(names(&Roster::decode(&roster.encode()).unwrap()), "a b");
}

#[test]
fn a_former_member_learns_of_its_removal_and_of_nothing_later() {
    let mut roster = team();
    roster.remove(&key("a"), &host("c")).unwrap();
    roster.admit(&key("a"), member("d", Role::Member), [0; 16]).unwrap();
    assert_eq!(names(&Roster::decode(&roster.encode_for(&host("c")).unwrap()).unwrap()), "a b");
    assert_eq!(roster.encode_for(&host("stranger")), None);
}

#[test]
fn another_team_and_damaged_bytes_are_refused() {
    let other = Roster::found(&key("a"), "kiln".into(), member("a", Role::Admin), [1; 16]).unwrap();
    assert_eq!(team().merged(&other.encode()), Err(Error::Forged));
    let bytes = other.encode();
    for at in (0..bytes.len()).step_by(7) {
        let mut changed = bytes.clone();
        changed[at] ^= 1;
        assert!(Roster::decode(&changed).is_err() && Roster::decode(&bytes[..at]).is_err(), "{at}");
    }
    assert_eq!(Roster::decode(&[2]), Err(Error::Newer(2)));
}

#[test]
fn a_full_team_admits_again_once_a_member_is_removed() {
    let mut roster = team();
    let admit = |roster: &mut Roster, number: u8| {
        roster.admit(&key("a"), RosterMember { host: [number; 32], ..member("c", Role::Member) }, [0; 16])
    };
    (3..128).for_each(|number| admit(&mut roster, number).unwrap());
    assert_eq!(admit(&mut roster, 128), Err(Error::Full));
    roster.remove(&key("a"), &host("c")).unwrap();
    assert_eq!(admit(&mut roster, 128), Ok(()));
}

#[test]
fn a_long_roster_admits_nobody_and_still_removes() {
    let mut roster = team();
    let wordy = RosterMember { name: "d".repeat(350 << 10), ..member("d", Role::Member) };
    roster.admit(&key("a"), wordy, [0; 16]).unwrap();
    assert_eq!(roster.admit(&key("a"), member("e", Role::Member), [0; 16]), Err(Error::Full));
    assert_eq!(roster.remove(&key("a"), &host("d")), Ok(()));
}
