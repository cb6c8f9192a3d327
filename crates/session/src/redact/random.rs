//! Tells what a machine made up from what a person wrote.

/// For each letter, those that often follow it. These pairs make up 98% of the words in Rust's crates, and
/// half of all pairs.
const FOLLOWERS: [&str; 26] = [
    "bcdfgiklmnprstuvwxy",
    "aceilorstuy",
    "acdefhiklmoprstuvy",
    "adefgilorstuvy",
    "abcdefghiklmnopqrstuvwxy",
    "acdefgilorstuy",
    "aeghilnorsu",
    "adeimortuy",
    "abcdefgklmnoprstvxz",
    "eosu",
    "aeins",
    "acdefilopstuvy",
    "abeilmopstu",
    "acdefgiklnoprstuvwy",
    "abcdefgiklmnoprstuvwx",
    "aehiloprstuy",
    "lu",
    "acdefgiklmnoprstuvwy",
    "acefghiklmnopqrstuwy",
    "acdefghilmnoprstuwxy",
    "abcdefgilmnoprst",
    "aeio",
    "adehinors",
    "aceipt",
    "eilmnopst",
    "aei",
];

/// The runs of letters and of digits in a name: `db`, `Password` and `2` in `dbPassword_2`.
pub(super) fn pieces(mut rest: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        rest = rest.trim_start_matches(|c: char| !c.is_ascii_alphanumeric());
        let bytes = rest.as_bytes();
        let run = |from: usize, is_same: fn(&u8) -> bool| {
            from + bytes[from..].iter().take_while(|it| is_same(it)).count()
        };
        let len = match run(0, u8::is_ascii_uppercase) {
            0 if bytes.first()?.is_ascii_digit() => run(0, u8::is_ascii_digit),
            capitals @ (0 | 1) => run(capitals, u8::is_ascii_lowercase),
            // The last capital of `APIKey` starts the next word.
            capitals => capitals - usize::from(bytes.get(capitals).is_some_and(u8::is_ascii_lowercase)),
        };
        let piece;
        (piece, rest) = rest.split_at(len);
        Some(piece)
    })
}

/// Whether it could be a word, or several with nothing between them.
fn is_spelt(piece: &str) -> bool {
    let letter = |byte: u8| byte.to_ascii_lowercase();
    let is_rare =
        |pair: &&[u8]| !FOLLOWERS[usize::from(letter(pair[0]) - b'a')].as_bytes().contains(&letter(pair[1]));
    piece.len() >= 3
        && piece.bytes().all(|byte| byte.is_ascii_alphabetic())
        && piece.bytes().any(|byte| b"aeiouy".contains(&letter(byte)))
        && piece.as_bytes().windows(2).filter(is_rare).count() <= piece.len() / 9
}

/// Whether it is mostly words, as names, slugs and sentences are.
pub(super) fn is_wordy(text: &str) -> bool {
    let (mut spelt, mut all) = (0, 0);
    for piece in pieces(text) {
        // Two letters are a word, as in `to`, or half of one.
        spelt += if is_spelt(piece) {
            piece.len()
        } else {
            usize::from(piece.len() == 2 && !piece.starts_with(|c: char| !c.is_ascii_lowercase()))
        };
        all += piece.len();
    }
    spelt * 10 >= all * 7
}

/// Whether some part of it was made by a machine. `postgres15`, `Http2Client` and `test-key-1234` were not.
pub(super) fn is_random(value: &str) -> bool {
    let is_jumble = |part: &str| {
        let changes = pieces(part).count();
        let has_letters = part.bytes().any(|byte| byte.is_ascii_alphabetic());
        let has_digits = part.bytes().any(|byte| byte.is_ascii_digit());
        part.len() >= 8
            && part.is_ascii()
            && has_letters
            && (part.len() >= 16 || has_digits && changes >= 4 || changes >= 6)
            && !is_wordy(part)
            && !is_counted(part)
    };
    // Base64 and its like have separators in them by chance.
    value.split(['-', '_', '.', '/', ':', ' ']).any(is_jumble)
        || value.len() >= 20
            && !value.contains([' ', '.', ':'])
            && pieces(value).count() * 3 >= value.len()
            && is_jumble(value)
}

/// `abcdef123456` and `aaaaaaaa`, which people type for an example.
pub(super) fn is_counted(value: &str) -> bool {
    let is_step = |pair: &&[u8]| pair[1].wrapping_sub(pair[0]) <= 1;
    value.len() >= 6 && value.as_bytes().windows(2).filter(is_step).count() * 10 >= value.len() * 7
}

pub(super) fn is_uuid(value: &str) -> bool {
    value.split('-').map(str::len).eq([8, 4, 4, 4, 12]) && is_hex(&value.replace('-', ""))
}

pub(super) fn is_hex(value: &str) -> bool {
    value.strip_prefix("0x").unwrap_or(value).bytes().all(|byte| byte.is_ascii_hexdigit())
}
