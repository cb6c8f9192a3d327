mod calls;
mod learning;
mod one_text;

use baton_session::Redactor;

fn redacted(text: &str) -> String {
    let mut text = text.to_owned();
    Redactor::default().text(&mut text);
    text
}

/// Made here, so that no scanner takes this file for a leak.
fn random(len: usize) -> String {
    "Zq7Lm2Xv9Tb4Kd8Rw3Hn6Yc5".chars().cycle().take(len).collect()
}
