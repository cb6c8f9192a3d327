//! Tells what a machine made up from what a person wrote.

/// How many bits it takes to say which letter comes next in a word, in hexadecimal. A row is a letter and a
/// column the one after it. The last row is the start of a word, and the last column its end. Counted in the
/// words of Rust's crates.
const NEXT_LETTER_BITS: [&[u8; 27]; 27] = [
    b"8444875a5a6353c5b3436678695",
    b"3667378c36927a49c44638ab5a4",
    b"385737945c458928946359ba7c4",
    b"5876277939a69859a65858997c1",
    b"584366798a955386733596858b2",
    b"4766337c2ba47739c5654c9a6c3",
    b"589c39654cc6745bc4575cab9a1",
    b"299929ba3c986839c5645c9c6a3",
    b"5645555cac854236a643b5c7c56",
    b"465929794969763699473699995",
    b"597627893b9685689937697b8b2",
    b"4985278a3c939837b955579b3b3",
    b"35972a9c3bb65843aa5749aa9c3",
    b"494446394a779658c933668c793",
    b"7645766a69654254c3554558ab5",
    b"397739965c839934a35459aa7c4",
    b"999799999996978996780969973",
    b"3865276a3c675648c544578b5c3",
    b"5a5938954c8778559843498b6c1",
    b"4a6828a43cc68948c4455a8a5b2",
    b"5546466a5cb34374c33399b9c96",
    b"3a8c1a8c3ca98a49c9879c98a94",
    b"389938833aa7a438b448bb689a3",
    b"464636b64bbb7962bb838986692",
    b"778a69895ca66554c845a979881",
    b"38a818884a88775a7a686a8a654",
    b"45344465487545548434565888c",
];

/// The runs of letters and of digits in a name: `db`, `Password` and `2` in `dbPassword_2`.
pub(super) fn pieces(mut rest: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        rest = &rest[rest.bytes().position(|byte| byte.is_ascii_alphanumeric())?..];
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

/// With no branch, since digits and letters come in no order.
fn hex_value(digit: u8) -> u32 {
    u32::from((digit & 0xf) + 9 * (digit >> 6))
}

pub(super) fn has_both_cases(text: &str) -> bool {
    text.bytes().any(|byte| byte.is_ascii_uppercase()) && text.bytes().any(|byte| byte.is_ascii_lowercase())
}

/// How many bits more it takes to spell `text` as words than as characters drawn by chance. That is about two
/// for each character of a random text, and none or fewer for a name.
fn surprise(text: &str) -> f32 {
    const EDGE: usize = 26;
    let has_both_cases = has_both_cases(text);
    let bits_by_chance = if has_both_cases { 5.7 } else { 4.7 };
    let of_piece = |piece: &str| {
        let len = piece.len() as f32;
        if piece.starts_with(|c: char| c.is_ascii_digit()) {
            return 2.0 + len / 2.0;
        }
        let letters = piece.bytes().map(|byte| usize::from(byte.to_ascii_lowercase() - b'a'));
        let (mut bits, mut previous) = (0, EDGE);
        for letter in letters.chain([EDGE]) {
            bits += hex_value(NEXT_LETTER_BITS[previous][letter]);
            previous = letter;
        }
        let is_acronym = has_both_cases && piece.ends_with(|c: char| c.is_ascii_uppercase());
        bits as f32 + if is_acronym { len - 1.0 } else { 0.0 } - len * bits_by_chance
    };
    pieces(text).map(of_piece).sum()
}

/// Whether it is mostly words, as names, slugs and sentences are.
pub(super) fn is_wordy(text: &str) -> bool {
    surprise(text) <= text.len() as f32 / 4.0
}

/// Whether it is about as far from words as Base64 is. Even `toUtf8OrUtf16LeByBom` is not.
pub fn is_gibberish(text: &str) -> bool {
    surprise(text) > text.len() as f32 * 1.5
}

/// One run of letters and digits, in both cases, that does not read as words. It may still be an abbreviation.
pub(super) fn is_mixed_jumble(text: &str) -> bool {
    text.len() >= 8
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric())
        && has_both_cases(text)
        && pieces(text).count() >= 2
        && !is_wordy(text)
}

/// Letters of both cases that are further from words than even an abbreviated name such as `dbPwdCfg` is.
pub(super) fn is_scrambled(text: &str) -> bool {
    has_both_cases(text) && surprise(text) >= text.len().max(14) as f32
}

/// Whether some part of it was made by a machine. `postgres15`, `Http2Client` and `test-key-1234` were not.
pub(super) fn is_random(value: &str) -> bool {
    let is_jumble = |part: &str| {
        let has = |test: fn(&u8) -> bool| part.as_bytes().iter().any(test);
        let changes_often = || pieces(part).count() >= if has(u8::is_ascii_digit) { 4 } else { 6 };
        part.len() >= 8
            && part.is_ascii()
            && has(u8::is_ascii_alphabetic)
            && (part.len() >= 16 || changes_often() || is_scrambled(part))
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
    value.len() == 36
        && value.split('-').map(str::len).eq([8, 4, 4, 4, 12])
        && is_hex(&value.replace('-', ""))
}

pub(super) fn is_hex(value: &str) -> bool {
    value.strip_prefix("0x").unwrap_or(value).bytes().all(|byte| byte.is_ascii_hexdigit())
}
