//! The limits that model APIs put on images. One bad image fails every later turn.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use imagesize::ImageType;

use crate::Image;

/// With more than this in a request, Anthropic allows only 2000 px.
pub(super) const MAX_COUNT: usize = 20;
const MAX_PIXELS: usize = 8_000;
/// Of Base64, for one image and for all of them.
const MAX_BYTES: usize = 5_000_000;
const MAX_TOTAL_BYTES: usize = 12_000_000;

/// Admits images until the limit on their total size is reached.
#[derive(Debug, Default)]
pub(super) struct Gate {
    admitted_bytes: usize,
}

impl Gate {
    /// Whether `image` may travel. Its declared type is corrected to what its bytes are.
    pub fn admit(&mut self, image: &mut Image) -> bool {
        let fits = image.data.len() <= MAX_BYTES && self.admitted_bytes + image.data.len() <= MAX_TOTAL_BYTES;
        let Some(media_type) = fits.then(|| accepted_type(&image.data)).flatten() else { return false };
        media_type.clone_into(&mut image.media_type);
        self.admitted_bytes += image.data.len();
        true
    }
}

fn accepted_type(base64: &str) -> Option<&'static str> {
    let bytes = STANDARD.decode(base64).ok()?;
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
