//! A few numbers as one word, with a check that ties them to what was asked.

use baton_session::text::hash;

use super::Error;

pub(super) fn encode(subject: &str, numbers: &[u64]) -> String {
    let body: String = numbers.iter().map(|number| format!("{number:x}.")).collect();
    format!("{body}{:08x}", hash(format!("{subject}\n{body}")) as u32)
}

pub(super) fn decode<const N: usize>(subject: &str, cursor: &str) -> Result<[u64; N], Error> {
    let numbers: Vec<u64> =
        cursor.split('.').take(N).filter_map(|part| u64::from_str_radix(part, 16).ok()).collect();
    let numbers = <[u64; N]>::try_from(numbers).ok();
    numbers.filter(|numbers| encode(subject, numbers) == cursor).ok_or(Error::InvalidCursor)
}
