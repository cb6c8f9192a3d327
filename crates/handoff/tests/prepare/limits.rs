//! At any budget, a copy stays within the limits of the model APIs.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use baton_handoff::prepare::{CopyOptions, PreparedCopy, prepare};
use baton_session::{Body, Content, Image, Session, Turn};

use crate::common::{session, shell};

fn copy_of(bodies: impl IntoIterator<Item = Body>) -> PreparedCopy {
    let mut events = session(bodies);
    let options = CopyOptions { budget: usize::MAX, ..CopyOptions::default() };
    let Ok(copy) = prepare(&Session::default(), &events.outline(), &mut events, &options);
    copy
}

/// The header of a PNG, padded to `bytes` of Base64.
fn picture(width: u32, bytes: usize) -> Body {
    let header = [&b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"[..], &width.to_be_bytes(), &[0, 0, 0, 1]].concat();
    let mut data = STANDARD.encode(header);
    data += &"A".repeat(bytes - data.len());
    Body::Prompt(Content {
        text: "Look.".into(),
        images: vec![Image { media_type: "image/png".into(), data }],
    })
}

/// Which of the pictures travel.
fn carried(pictures: Vec<Body>) -> Vec<bool> {
    let PreparedCopy { conversation, omitted, .. } = copy_of(pictures);
    let has_image = |turn: &Turn| match turn {
        Turn::Prompt(content) => Some(!content.images.is_empty()),
        Turn::Note(..) | Turn::Step { .. } => None,
    };
    let carried: Vec<bool> = conversation.turns.iter().filter_map(has_image).collect();
    assert_eq!(omitted.images, carried.iter().filter(|is_carried| !**is_carried).count());
    carried
}

#[test]
fn the_oldest_calls_go_past_the_limit_on_items() {
    let calls = std::iter::repeat_n(shell("true", "", 0), 9_000);
    let PreparedCopy { carried, omitted, .. } = copy_of([Body::prompt("Go.")].into_iter().chain(calls));
    assert_eq!((carried.tool_calls, omitted.tool_calls, omitted.tool_results), (6_999, 2_001, 0));
}

#[test]
fn long_arguments_and_texts_are_clipped() {
    let PreparedCopy { conversation, omitted, .. } = copy_of([
        Body::prompt("Go."),
        shell(&"x".repeat(500_001), "", 0),
        shell("ls", &"out ".repeat(2_000_001), 0),
    ]);
    let [_, Turn::Step { call: Some(first), .. }, Turn::Step { call: Some(second), .. }, _] =
        &conversation.turns[..]
    else {
        unreachable!("both calls travel")
    };
    assert!((390_000..=500_000).contains(&serde_json::to_string(&first.input).unwrap().len()));
    assert!((7_999_000..=8_000_000).contains(&second.result.content.text.len()));
    assert_eq!(omitted.clipped, 2);
}

#[test]
fn an_image_that_is_too_large_is_left_out() {
    let pictures = vec![picture(8_000, 5_000_000), picture(8_001, 100), picture(1, 5_000_004)];
    assert_eq!(carried(pictures), [true, false, false]);
}

#[test]
fn of_too_many_images_the_newest_travel() {
    assert_eq!(carried(vec![picture(1, 100); 11]), [&[false][..], &[true; 10]].concat());
    assert_eq!(carried(vec![picture(1, 4_000_000); 4]), [false, true, true, true]);
}
