//! The limits that model APIs put on images. One bad image fails every later turn.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use baton_session::Image;
use imagesize::ImageType;

/// With more than 20 in a request, Anthropic refuses any that is over 2000 px. The other half of the 20 is
/// for those that the user adds next.
pub(super) const MAX_COUNT: usize = 10;
const MAX_PIXELS: usize = 8_000;
/// Of Base64, for one image and for all of them.
const MAX_BYTES: usize = 5_000_000;
const MAX_TOTAL_BYTES: usize = 12_000_000;

/// Admits the newest images that fit together. It is told of them all first, and then asked in order.
#[derive(Debug, Default)]
pub(super) struct ImageFilter<'a> {
    /// Media types that the target's model does not take.
    refused: &'a [&'a str],
    waiting_bytes: usize,
}

impl<'a> ImageFilter<'a> {
    pub fn refusing(refused: &'a [&'a str]) -> Self {
        Self { refused, waiting_bytes: 0 }
    }

    pub fn announce(&mut self, images: &[Image]) {
        let accepted = images.iter().filter(|image| self.accepted_type(image).is_some());
        self.waiting_bytes += accepted.map(|image| image.data.len()).sum::<usize>();
    }

    /// Whether `image` may travel. Its declared type is corrected to what its bytes are.
    pub fn admit(&mut self, image: &mut Image) -> bool {
        let Some(media_type) = self.accepted_type(image) else { return false };
        media_type.clone_into(&mut image.media_type);
        let fits = self.waiting_bytes <= MAX_TOTAL_BYTES;
        self.waiting_bytes = self.waiting_bytes.saturating_sub(image.data.len());
        fits
    }

    fn accepted_type(&self, image: &Image) -> Option<&'static str> {
        valid_type(&image.data).filter(|media_type| !self.refused.contains(media_type))
    }
}

fn valid_type(base64: &str) -> Option<&'static str> {
    let bytes = STANDARD.decode(Some(base64).filter(|text| text.len() <= MAX_BYTES)?).ok()?;
    let size = imagesize::blob_size(&bytes).ok()?;
    if ![size.width, size.height].iter().all(|side| (1..=MAX_PIXELS).contains(side)) {
        return None;
    }
    match imagesize::image_type(&bytes).ok()? {
        ImageType::Png => Some("image/png"),
        ImageType::Jpeg => Some("image/jpeg"),
        ImageType::Gif => Some("image/gif"),
        ImageType::Webp => Some("image/webp"),
        _ => None,
    }
}
